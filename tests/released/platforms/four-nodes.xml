<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- The Sunway TaihuLight. Each comment gives a constant's key, and its origin: published, fitted or assumed.
     docs/machine.md has the sources. A speed of 1Gf is 10^9 cycles a second. -->
<platform version="4.1">
  <config>
    <prop id="network/model" value="CM02"/>
    <prop id="network/crosstraffic" value="0"/>
    <prop id="network/TCP-gamma" value="0"/>
    <prop id="surf/precision" value="1e-12"/>
  </config>
  <zone id="taihulight" routing="Full">
    <prop id="format" value="1"/>

    <!-- Capacities of a CPE and of a core group (published). -->
    <prop id="ldm" value="128KiB"/>
    <prop id="memory" value="8GiB"/>

    <!-- Values in a vector, and the cycles of a division (published). -->
    <prop id="lanes-f32" value="4"/>
    <prop id="lanes-f64" value="4"/>
    <prop id="divide" value="34cycles"/>
    <!-- A distance loop: each term, or vector of terms, and each distance (fitted to the k-means timings). -->
    <prop id="scalar-term" value="2.18cycles"/>
    <prop id="scalar-distance" value="89cycles"/>
    <prop id="vector-term" value="9.12cycles"/>
    <prop id="vector-distance" value="88.7cycles"/>
    <!-- The vector loop is unrolled by four. Each vector left over (fitted to the k-means timings). -->
    <prop id="vector-tail" value="13.9cycles"/>
    <!-- A load, an addition and a store: of a value in scalar code (fitted to the k-means timings), and of a
         vector in a pipelined loop (assumed: two loads, a store and a branch share one pipe). -->
    <prop id="scalar-stream" value="19.2cycles"/>
    <prop id="vector-stream" value="4cycles"/>
    <!-- Register-blocked loops: the share of peak (published), and finishing a distance (assumed). -->
    <prop id="blocked-efficiency" value="0.469"/>
    <prop id="blocked-distance" value="4cycles"/>

    <!-- A register message: its size and its latency (published). -->
    <prop id="register-message" value="32B"/>
    <prop id="register-latency" value="11cycles"/>
    <!-- Receiving one in a reduction and adding it, or comparing it and keeping its index (fitted to the k-means
         timings). -->
    <prop id="register-combine" value="14.3cycles"/>
    <prop id="register-compare" value="21.9cycles"/>

    <!-- The unit in which memory is read and written (published). -->
    <prop id="dma-transaction" value="128B"/>
    <!-- The least time that the controller spends on a request, on a strided block, and on a written block
         shorter than half a transaction (fitted to dma.csv). -->
    <prop id="dma-request-gap" value="80.1ns"/>
    <prop id="dma-block-gap" value="9.06ns"/>
    <prop id="dma-short-put-gap" value="18.7ns"/>

    <!-- Starting and joining the CPEs (assumed, at its published upper bound). -->
    <prop id="spawn" value="30us"/>
    <!-- A flag passed through main memory, one way (published). -->
    <prop id="signal" value="177cycles"/>

    <!-- MPE time for a message at each end; their sum is near the published 4.4 us (fitted to mpi-bandwidth.csv). -->
    <prop id="mpi-send-overhead" value="2.38us"/>
    <prop id="mpi-receive-overhead" value="2.13us"/>
    <!-- Up to the limit a message is copied out and sent at once. Beyond it, each end spends a handshake
         (fitted to mpi-bandwidth.csv). -->
    <prop id="mpi-eager-limit" value="2KiB"/>
    <prop id="mpi-eager-bandwidth" value="888MBps"/>
    <prop id="mpi-handshake" value="7.75us"/>

    <!-- Faults to inject (assumed: none). The first slow-nodes nodes run at slow-node-speed, and the first
         slow-uplinks uplinks of the first supernode at slow-uplink-speed. -->
    <prop id="slow-nodes" value="0"/>
    <prop id="slow-node-speed" value="0.5"/>
    <prop id="slow-uplinks" value="0"/>
    <prop id="slow-uplink-speed" value="0.5"/>

    <!-- The nodes, as ends of the fat tree; their speed is not used.
         core: cgs-per-node (published)
         topo_parameters: 2;supernode-nodes,supernodes;1,uplinks;1,1 (published)
         bw: network-bandwidth (fitted to mpi-bandwidth.csv)
         lat: network-latency of a link (assumed: the overheads above hold it)
         loopback_bw: mpi-local-bandwidth, inside a node (fitted to the k-means timings) -->
    <cluster id="nodes" prefix="node" suffix="" radical="0-3" speed="1f" core="4" topology="FAT_TREE" topo_parameters="2;4,1;1,64;1,1" bw="6GBps" lat="0s" loopback_bw="2.28GBps" loopback_lat="0s"/>

    <zone id="cg0" routing="Full">
      <!-- speed: cpe-clock (published)
           bw: dma-port-bandwidth of one CPE (published)
           bb_bw: dma-bandwidth of the memory controller (published)
           bb_lat: dma-latency (published) -->
      <cluster id="cg0-mesh" prefix="cg0-cpe" suffix="" radical="0-63" speed="1.45Gf" sharing_policy="SHARED" bw="10.8GBps" lat="0s" bb_bw="26.5GBps" bb_lat="0.36us"/>
      <zone id="cg0-uncore" routing="Full">
        <!-- mpe-clock and mpe-copy-bandwidth (published) -->
        <host id="cg0-mpe" speed="1.45Gf"/>
        <link id="cg0-mpe-copy" bandwidth="9.9GBps" latency="0s"/>
        <!-- dma-bus-bandwidth: two rows of CPEs share a data bus (fitted to dma.csv) -->
        <link id="cg0-data0" bandwidth="13.3GBps" latency="0s"/>
        <link id="cg0-data1" bandwidth="13.3GBps" latency="0s"/>
        <link id="cg0-data2" bandwidth="13.3GBps" latency="0s"/>
        <link id="cg0-data3" bandwidth="13.3GBps" latency="0s"/>
        <!-- register-bandwidth: one message a cycle (published) -->
        <link id="cg0-row0" bandwidth="46.4GBps" latency="0s"/>
        <link id="cg0-row1" bandwidth="46.4GBps" latency="0s"/>
        <link id="cg0-row2" bandwidth="46.4GBps" latency="0s"/>
        <link id="cg0-row3" bandwidth="46.4GBps" latency="0s"/>
        <link id="cg0-row4" bandwidth="46.4GBps" latency="0s"/>
        <link id="cg0-row5" bandwidth="46.4GBps" latency="0s"/>
        <link id="cg0-row6" bandwidth="46.4GBps" latency="0s"/>
        <link id="cg0-row7" bandwidth="46.4GBps" latency="0s"/>
        <link id="cg0-column0" bandwidth="46.4GBps" latency="0s"/>
        <link id="cg0-column1" bandwidth="46.4GBps" latency="0s"/>
        <link id="cg0-column2" bandwidth="46.4GBps" latency="0s"/>
        <link id="cg0-column3" bandwidth="46.4GBps" latency="0s"/>
        <link id="cg0-column4" bandwidth="46.4GBps" latency="0s"/>
        <link id="cg0-column5" bandwidth="46.4GBps" latency="0s"/>
        <link id="cg0-column6" bandwidth="46.4GBps" latency="0s"/>
        <link id="cg0-column7" bandwidth="46.4GBps" latency="0s"/>
      </zone>
    </zone>
  </zone>
</platform>
