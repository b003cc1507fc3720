<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- The Sunway TaihuLight. Each comment gives a constant's key, and its origin: published, derived, fitted or
     assumed. docs/machine.md has the sources. A speed of 1Gf is 10^9 cycles a second. -->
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
    <prop id="ldm" value="64KiB"/>
    <prop id="memory" value="8GiB"/>

    <!-- The programmer's interface: 1 is the SW26010's, with register buses; 2 is the SW26010-Pro's, with RMA. -->
    <prop id="generation" value="1"/>

    <!-- Values in a vector, and the cycles of a division (published). -->
    <prop id="lanes-f32" value="4"/>
    <prop id="lanes-f64" value="4"/>
    <prop id="divide" value="34cycles"/>
    <!-- Until the result can be read: of a float addition, multiplication or multiply-add; of an integer
         multiplication; of a load from LDM, of floats and of an integer (published). -->
    <prop id="float-latency" value="7cycles"/>
    <prop id="multiply-latency" value="5cycles"/>
    <prop id="load-latency" value="4cycles"/>
    <prop id="integer-load-latency" value="3cycles"/>
    <!-- 1 if nobody has measured those; each result then says so. -->
    <prop id="latencies-assumed" value="0"/>
    <!-- A CPE's branch that goes against the prediction (derived: in swCandle's relay, two of them and three
         instructions take 13 cycles). -->
    <prop id="branch-miss" value="5cycles"/>
    <!-- A load from main memory without DMA (published), and the controller's time for it (derived: 64 CPEs
         reach at most 3 GB/s, 32 B at a time). -->
    <prop id="memory-latency" value="177cycles"/>
    <prop id="memory-gap" value="10.7ns"/>
    <!-- The CPEs have no data cache (published). sw26010-pro.xml explains these. -->
    <prop id="cpe-cache" value="0B"/>
    <prop id="cpe-cache-ways" value="4"/>
    <prop id="cpe-cache-hit" value="0cycles"/>

    <!-- A process of several CGs (all three assumed: no measurement was found). What the memory of another CG adds
         to a latency; the share of the bandwidth that reaches it; and the time to start a thread. -->
    <prop id="cross-latency" value="60ns"/>
    <prop id="cross-speed" value="0.9"/>
    <prop id="thread-start" value="50us"/>
    <!-- A load or store of shared LDM, on a chip that has it (assumed: half of an awaited RMA on the SW26010-Pro). -->
    <prop id="shared-ldm-latency" value="57cycles"/>

    <!-- The MPE, for compiled programs. The instructions that it keeps up in a cycle (fitted to programs.csv); how
         many can be under way (derived: its products share one wait among the 4 to 8 lines of a page, and STREAM
         none among its lines); a float addition or multiply-add (derived: a log has 6.5 cycles for a round). -->
    <prop id="mpe-issue" value="2.1"/>
    <prop id="mpe-window" value="36"/>
    <prop id="mpe-float-latency" value="6cycles"/>
    <!-- The end of a loop, which it mispredicts (assumed; the MPE's fitted constants rest on it). -->
    <prop id="mpe-branch-miss" value="13cycles"/>
    <!-- Its two caches (published). The wait for the second, and the least time between two lines that come from it
         (fitted to programs.csv). Beyond the second it also waits memory-latency. -->
    <prop id="mpe-first-cache" value="32KiB"/>
    <prop id="mpe-cache" value="512KiB"/>
    <prop id="mpe-cache-latency" value="6.33cycles"/>
    <prop id="mpe-cache-gap" value="5.59cycles"/>
    <!-- A page (a power of two), and the pages in each TLB (derived: the products' time grows with the stride up to 8 KiB, and has a
         step beyond 256 KiB and beyond 4 MiB). The wait for the second TLB, and for the page table (fitted to
         programs.csv). -->
    <prop id="mpe-page" value="8KiB"/>
    <prop id="mpe-first-tlb" value="32"/>
    <prop id="mpe-second-tlb" value="512"/>
    <prop id="mpe-tlb-latency" value="26.5cycles"/>
    <prop id="mpe-walk" value="50.2cycles"/>
    <!-- The first touch of a page (assumed: its entry comes from memory. No log shows a page fault). -->
    <prop id="mpe-first-touch" value="177cycles"/>
    <!-- What qsort() spends beside each comparison (fitted to programs.csv), and reading a clock of the system
         (published: a GPTL log). -->
    <prop id="sort-step" value="112cycles"/>
    <prop id="system-call" value="1.1us"/>
    <!-- A line that the MPE prints, and the system's code and data that it goes through for that (derived: in the
         logs of an MPI matrix product a line takes 25 us while the caches are warm, and 68 us once they are not). -->
    <prop id="print-line" value="23.5us"/>
    <prop id="print-footprint" value="44KiB"/>

    <!-- What the paper's released code adds to the instructions that its loops must have: for entering and
         leaving the loops of a distance, for the addresses of each value in scalar code, and for each message of a
         reduction. Only the released strategies pay these (fitted to the k-means timings). -->
    <prop id="loop-overhead" value="42.1cycles"/>
    <prop id="scalar-overhead" value="6.91cycles"/>
    <prop id="register-overhead" value="8.04cycles"/>
    <!-- The share of peak that register-blocked loops are held to (assumed: no limit beyond their instructions). -->
    <prop id="blocked-ceiling" value="1"/>
    <!-- The prices of built-in loops (derived: their instructions are scheduled for the pipeline). A number, such as
         9cycles, overrides one. 'taihusim platform' with its option keys prints them as they stand. -->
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

    <!-- A register message: its size and its latency (published). -->
    <prop id="register-message" value="32B"/>
    <prop id="register-latency" value="11cycles"/>
    <!-- The messages in each send queue and each receive queue, and a barrier of a row or a column (published). -->
    <prop id="register-queue" value="4"/>
    <prop id="barrier" value="14cycles"/>

    <!-- This chip has no RMA. These are the SW26010-Pro's, for a what-if with generation 2 (assumed). -->
    <prop id="rma-bandwidth" value="57.3GBps"/>
    <prop id="rma-issue" value="58.8cycles"/>
    <prop id="rma-latency" value="38.9cycles"/>
    <prop id="rma-hop" value="3.96cycles"/>
    <prop id="rma-reply" value="54.2cycles"/>

    <!-- The unit in which memory is read and written (published). -->
    <prop id="dma-transaction" value="128B"/>
    <!-- The requests that a CPE can have under way: one being served, and three that wait (published). -->
    <prop id="dma-queue" value="4"/>
    <!-- The least time that the controller spends on a request (derived: swDNN has 22.4 GB/s for requests of 256 B). -->
    <prop id="dma-request-gap" value="11.4ns"/>
    <!-- The least time that it spends on a block that is shorter than a line, and on a line of which a half is
         written in part; and how many times longer a line takes in a put among gets
         (fitted to dma.csv and strided.csv). -->
    <prop id="dma-block-gap" value="9.07ns"/>
    <prop id="dma-short-put-gap" value="19.6ns"/>
    <prop id="dma-turn" value="1.58"/>
    <!-- A line is written in two halves (derived from dma.csv). The other four describe what only the SW26010-Pro
         shows, and do nothing at these values (assumed); see sw26010-pro.xml. -->
    <prop id="dma-line-parts" value="2"/>
    <prop id="dma-word" value="1B"/>
    <prop id="dma-get-start" value="0s"/>
    <prop id="dma-put-latency" value="1"/>
    <prop id="dma-put-crowd" value="1"/>
    <!-- Two neighbouring data buses together carry this many times the bandwidth of one (fitted to dma.csv). -->
    <prop id="dma-bus-pair" value="1.15"/>

    <!-- Starting and joining the CPEs (fitted to micro.csv). -->
    <prop id="spawn" value="23.1us"/>
    <!-- A flag passed through main memory, one way (published). -->
    <prop id="signal" value="177cycles"/>

    <!-- MPE time for a message at each end; their sum is near the published 4.4 us (fitted to mpi-bandwidth.csv). -->
    <prop id="mpi-send-overhead" value="2.38us"/>
    <prop id="mpi-receive-overhead" value="2.13us"/>
    <!-- Up to the limit a message is copied out and sent at once. Beyond it, each end spends a handshake
         (fitted to mpi-bandwidth.csv). -->
    <prop id="mpi-eager-limit" value="2KiB"/>
    <prop id="mpi-eager-bandwidth" value="888MBps"/>
    <prop id="mpi-handshake" value="7.76us"/>
    <!-- The root of a scatter opens a connection to each rank that is new to it, one after another (derived: in the
         logs of an FFT on 128 to 1,024 nodes, the first of two like scatters takes 50 us a rank). -->
    <prop id="mpi-connect" value="50us"/>
    <!-- A node's two directions together carry this many times network-bandwidth (published: 10.2 GB/s). -->
    <prop id="network-duplex" value="1.7"/>
    <!-- The vendor's library adds arrays on the MPE at this rate (fitted to allreduce.csv). -->
    <prop id="mpi-add-bandwidth" value="248MBps"/>

    <!-- The power of a node with its share of the whole machine (published: 15.37 MW under HPL). -->
    <prop id="node-watts" value="375"/>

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
         loopback_bw: mpi-local-bandwidth, which the messages inside a node share (fitted to the k-means timings) -->
    <cluster id="nodes" prefix="node" suffix="" radical="0-40959" speed="1f" core="4" topology="FAT_TREE" topo_parameters="2;256,160;1,64;1,1" bw="6.06GBps" lat="0s" loopback_bw="4.53GBps" loopback_lat="0s"/>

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
        <!-- dma-bus-bandwidth: two rows of CPEs share a data bus (fitted to dma.csv and strided.csv) -->
        <link id="cg0-data0" bandwidth="13.6GBps" latency="0s"/>
        <link id="cg0-data1" bandwidth="13.6GBps" latency="0s"/>
        <link id="cg0-data2" bandwidth="13.6GBps" latency="0s"/>
        <link id="cg0-data3" bandwidth="13.6GBps" latency="0s"/>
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
