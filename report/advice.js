/* What held a run back, and what might help. Each sentence rests on the run's own figures. */
/* global TIMES, LOOKS, count, plural, bytes, percent, quoted, sentence, sum, bestOf, visible,
   placeOf, cutOf, loadsOf, heaviestLaunch, controllerIn */
/* exported mainPointOf, adviceOn, limitsOf, TIME_WORDS */
"use strict";

const TIME_WORDS = {
    compute: "arithmetic",
    dma: "waiting for DMA",
    memory: "waiting for loads and stores of main memory",
    register: `exchanging over the ${LOOKS.register.name}`,
    network: "MPI",
    other: "starting the CPEs",
};
const NEARLY_AS_LONG = 0.6; /* of the longest kind of time, for another to be named with it */
const SATURATED = 0.8; /* of a kernel, for which the memory controller is busy */

/* The kinds of time that hold the run back, the longest first. */
function limitsOf({ spent }) {
    const sorted = [...TIMES].sort((a, b) => spent[b] - spent[a]);
    return sorted.filter((kind, i) => i === 0 || spent[kind] > NEARLY_AS_LONG * spent[sorted[0]]);
}

const startOf = ({ phases_s: phases }) => (phases && phases.start) || 0;
const isMostlyStart = (result) => startOf(result) > result.time.total_s / 2;

/* ---- The heading ---- */

function mainPointOf(run) {
    const { result, spent } = run;
    const total = result.time.total_s;
    if (result.findings && result.findings.length > 0)
        return `The program is not safe: --check has ${plural(result.findings.length, "finding")}.`;
    if (result.status) return `The program failed, with status ${result.status}.`;
    if (isMostlyStart(result))
        return `The start takes ${percent(startOf(result), total)} of the time, before any iteration.`;
    const share = (kind, i) =>
        `${TIME_WORDS[kind]} ${i ? "" : "takes "}${percent(spent[kind], total)}${i ? "" : " of the time"}`;
    return sentence(limitsOf(run).map(share).join(", and "));
}

/* ---- Advice ---- */

/* A program's own hint of a kind, which names a line. */
function hintOn({ result }, kind) {
    const hint = (result.hints || []).find((one) => one.kind === kind);
    return hint && `${visible(hint.message)}.`;
}

function adviseOnMpi(run) {
    const { result, machine } = run;
    const loads = loadsOf(run);
    const eachBytes = result.bytes.network / result.cgs;
    const sendingTime = Math.max(loads.most, eachBytes / machine["mpi-local-bandwidth"]);
    if (sendingTime < 0.2 * result.breakdown_s.network)
        return (
            `A CG sends only ${bytes(eachBytes)}, so MPI's time is latency, and waiting for other ranks. ` +
            "Fewer messages, fewer ranks or more even shares would help; smaller messages would not."
        );
    if (loads.uplink > loads.node && !run.network.what_if)
        return "The uplinks are the narrowest place. Keeping more bytes within a supernode would help.";
    return `A CG sends ${bytes(eachBytes)} by MPI. Fewer bytes, or another collective, would help.`;
}

function adviseOnDma(run) {
    const launch = heaviestLaunch(run, LOOKS.dma);
    if (!launch) return "Moving fewer bytes by DMA, or computing while they are under way, would help.";
    const { busy, efficiency } = controllerIn(run, launch);
    const fact =
        `In ${quoted(visible(launch.label.name))}, which waits longest for DMA, the memory controller is ` +
        `busy for about ${Math.round(100 * busy)}% of the time`;
    if (busy < SATURATED)
        return `${fact}. Longer requests, or computing while they are under way, would keep it busier.`;
    if (efficiency < 0.5)
        return (
            `${fact}, but at ${percent(efficiency, 1)} of its bandwidth. Longer requests, of whole ` +
            "aligned lines, would help."
        );
    return `${fact}, so moving fewer bytes would help: larger tiles, or reads shared over the buses.`;
}

function adviseOnArithmetic({ result }) {
    const cut = cutOf(result);
    if (result.bottleneck_resource === "MPE")
        return "Most of the arithmetic is the MPE's. Moving it to the CPEs would help.";
    if (cut && cut.cpes.working <= cut.cpes.workers / 2)
        return `Only ${count(cut.cpes.working)} CPEs of a CG have a share. A cut that uses all would help.`;
    return "Faster inner loops, or more nodes to share them, would shorten the arithmetic.";
}

const ADVICE = {
    compute: adviseOnArithmetic,
    dma: (run) => hintOn(run, "dma") || adviseOnDma(run),
    memory: (run) =>
        hintOn(run, "main memory") || "Bringing the data into LDM by DMA, and using it there, would help.",
    register: () => "Fewer and longer exchanges between the CPEs would help, or a cut that needs none.",
    network: adviseOnMpi,
    other: () => "A launch costs the same however little it does. Fewer, or more work in each, would help.",
};

/* One piece for each thing that the heading names. A wrong program gets none on its speed. */
function adviceOn(run) {
    const { result } = run;
    const total = result.time.total_s;
    if (result.status || (result.findings && result.findings.length > 0)) return [];
    if (isMostlyStart(result))
        return [
            `Faster iterations could save only the other ${percent(total - startOf(result), total)}.` +
                (result.partition ? " Another --init changes the start." : ""),
        ];
    const onMpe = (result.lines || []).filter(({ processor }) => processor === "mpe");
    const ownCycles = (line) => line.compute_cycles + line.memory_cycles;
    const [own, all] = [sum(onMpe.map(ownCycles)), sum(onMpe.map(({ cycles }) => cycles))];
    if (own > all / 2)
        return [
            `The MPE's own code takes ${percent(own, all)} of the time, and its heaviest line is ` +
                `${visible(placeOf(bestOf(onMpe, ownCycles)))}. Moving work to the CPEs would help.`,
        ];
    return limitsOf(run).map((kind) => ADVICE[kind](run));
}
