<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- A machine of SW26010-Pro processors. Only its DMA and its RMA have been compared with measurements, which are
     of the related SW39000. "Reported" figures are from Chips and Cheese's report on SC23, which is not peer reviewed.
     Every other constant is assumed to be the TaihuLight's, in cycles or seconds; see taihulight.xml. -->
<platform version="4.1">
  <config>
    <prop id="network/model" value="CM02"/>
    <prop id="network/crosstraffic" value="0"/>
    <prop id="network/TCP-gamma" value="0"/>
    <prop id="surf/precision" value="1e-12"/>
  </config>
  <zone id="sw26010-pro" routing="Full">
    <prop id="format" value="1"/>
    <prop id="generation" value="2"/>
    <!-- Reported: these four. The vector of f32 has 8 lanes in the vendor's headers, so its peak is that of f64. -->
    <prop id="ldm" value="256KiB"/>
    <prop id="memory" value="16GiB"/>
    <prop id="lanes-f32" value="8"/>
    <prop id="lanes-f64" value="8"/>
    <!-- No latency of an instruction has been measured on this chip (assumed: all are the TaihuLight's). -->
    <prop id="latencies-assumed" value="1"/>
    <prop id="float-latency" value="7cycles"/>
    <prop id="multiply-latency" value="5cycles"/>
    <prop id="load-latency" value="4cycles"/>
    <prop id="integer-load-latency" value="3cycles"/>
    <prop id="branch-miss" value="5cycles"/>
    <prop id="divide" value="34cycles"/>
    <prop id="memory-latency" value="177cycles"/>
    <prop id="barrier" value="14cycles"/>
    <!-- The part of each LDM that is a data cache, unless bsub is given -cache_size; its ways; and what a hit takes
         beyond an access of the LDM (all assumed). -->
    <prop id="cpe-cache" value="32KiB"/>
    <prop id="cpe-cache-ways" value="4"/>
    <prop id="cpe-cache-hit" value="0cycles"/>
    <prop id="scalar-term" value="derived"/>
    <prop id="scalar-distance" value="derived"/>
    <prop id="vector-term" value="derived"/>
    <prop id="vector-tail" value="derived"/>
    <prop id="vector-distance" value="derived"/>
    <prop id="scalar-stream" value="derived"/>
    <prop id="vector-stream" value="derived"/>
    <prop id="blocked-efficiency" value="derived"/>
    <prop id="blocked-distance" value="derived"/>
    <prop id="register-combine" value="derived"/>
    <prop id="register-compare" value="derived"/>
    <!-- It has no buses. A recorded kernel's single messages are puts of one vector each (assumed). -->
    <prop id="register-message" value="64B"/>
    <prop id="register-latency" value="0cycles"/>

    <!-- RMA: the rate of a CPE's port, each way; what a CPE spends on a request, with the vendor's software; the
         way to a CPE of the same router, and each further router; and from a put's last byte to its local reply
         (fitted to pro.csv). -->
    <prop id="rma-bandwidth" value="57.3GBps"/>
    <prop id="rma-issue" value="58.8cycles"/>
    <prop id="rma-latency" value="38.9cycles"/>
    <prop id="rma-hop" value="3.96cycles"/>
    <prop id="rma-reply" value="54.2cycles"/>

    <!-- A request is cut into lines (published). Only a whole line is written without being read first, and a line
         whose two halves are written with an end inside a word is read twice (derived from pro.csv). -->
    <prop id="dma-transaction" value="128B"/>
    <prop id="dma-line-parts" value="1"/>
    <prop id="dma-word" value="8B"/>
    <!-- 64 CPEs put single lines at the full rate, so requests and blocks have no least time (derived from pro.csv). -->
    <prop id="dma-request-gap" value="0s"/>
    <prop id="dma-block-gap" value="0s"/>
    <!-- The controller's time for each such read, and for starting a get; a put's share of dma-latency, as its reply
         comes once it has left the LDM; and how many times longer a line of a put takes when all CPEs have requests
         under way (fitted to pro.csv). -->
    <prop id="dma-short-put-gap" value="13.7ns"/>
    <prop id="dma-get-start" value="5.27ns"/>
    <prop id="dma-put-latency" value="0.523"/>
    <prop id="dma-put-crowd" value="1.38"/>

    <prop id="spawn" value="22us"/>
    <prop id="signal" value="177cycles"/>
    <prop id="mpi-send-overhead" value="2.38us"/>
    <prop id="mpi-receive-overhead" value="2.13us"/>
    <prop id="mpi-eager-limit" value="2KiB"/>
    <prop id="mpi-eager-bandwidth" value="888MBps"/>
    <prop id="mpi-handshake" value="7.75us"/>
    <prop id="slow-nodes" value="0"/>
    <prop id="slow-node-speed" value="0.5"/>
    <prop id="slow-uplinks" value="0"/>
    <prop id="slow-uplink-speed" value="0.5"/>

    <!-- Reported: 6 CGs a node, and 48 uplinks for 256 nodes. The real machine has 107,520 nodes;
         this is the 40,960 that taihusim can simulate. -->
    <cluster id="nodes" prefix="node" suffix="" radical="0-40959" speed="1f" core="6" topology="FAT_TREE" topo_parameters="2;256,160;1,48;1,1" bw="6GBps" lat="0s" loopback_bw="3.4GBps" loopback_lat="0s"/>

    <zone id="cg0" routing="Full">
      <!-- Reported: the clock. Fitted to pro.csv: bw, bb_bw and bb_lat. -->
      <cluster id="cg0-mesh" prefix="cg0-cpe" suffix="" radical="0-63" speed="2.25Gf" sharing_policy="SHARED" bw="39.5GBps" lat="0s" bb_bw="47.5GBps" bb_lat="193ns"/>
      <zone id="cg0-uncore" routing="Full">
        <!-- Published: the clock. -->
        <host id="cg0-mpe" speed="2.1Gf"/>
        <link id="cg0-mpe-copy" bandwidth="9.9GBps" latency="0s"/>
        <!-- Eight neighbouring CPEs reach the full rate, so these are at the memory's peak (derived from pro.csv). -->
        <link id="cg0-data0" bandwidth="51.2GBps" latency="0s"/>
        <link id="cg0-data1" bandwidth="51.2GBps" latency="0s"/>
        <link id="cg0-data2" bandwidth="51.2GBps" latency="0s"/>
        <link id="cg0-data3" bandwidth="51.2GBps" latency="0s"/>
        <!-- register-bandwidth: the links between the routers of RMA. Numbers 2n and 2n + 1 are the two directions
             of row or column n of the routers (assumed: as fast as a port). -->
        <link id="cg0-row0" bandwidth="57.3GBps" latency="0s"/>
        <link id="cg0-row1" bandwidth="57.3GBps" latency="0s"/>
        <link id="cg0-row2" bandwidth="57.3GBps" latency="0s"/>
        <link id="cg0-row3" bandwidth="57.3GBps" latency="0s"/>
        <link id="cg0-row4" bandwidth="57.3GBps" latency="0s"/>
        <link id="cg0-row5" bandwidth="57.3GBps" latency="0s"/>
        <link id="cg0-row6" bandwidth="57.3GBps" latency="0s"/>
        <link id="cg0-row7" bandwidth="57.3GBps" latency="0s"/>
        <link id="cg0-column0" bandwidth="57.3GBps" latency="0s"/>
        <link id="cg0-column1" bandwidth="57.3GBps" latency="0s"/>
        <link id="cg0-column2" bandwidth="57.3GBps" latency="0s"/>
        <link id="cg0-column3" bandwidth="57.3GBps" latency="0s"/>
        <link id="cg0-column4" bandwidth="57.3GBps" latency="0s"/>
        <link id="cg0-column5" bandwidth="57.3GBps" latency="0s"/>
        <link id="cg0-column6" bandwidth="57.3GBps" latency="0s"/>
        <link id="cg0-column7" bandwidth="57.3GBps" latency="0s"/>
      </zone>
    </zone>
  </zone>
</platform>
