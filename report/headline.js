/* The first screen: the job, what held it back, and what might help. */
/* global KINDS, runs, mostOf, $, html, count, plural, seconds, bytes, percent, round3, sentence, sum, bestOf,
   visible, placeOf, stack, partsByKind, cutOf, loadsOf */
/* exported showHeadline, settingsOf, nameOf, ratioWords */
"use strict";

/* ---- The job ---- */

/* The options that the job's line does not give otherwise, as they were typed. */
function settingsOf({ options }) {
    const told = ["shape", "k", "nodes", "strategy", "precision", "ranks", "arguments"];
    return Object.entries(options)
        .filter(([name]) => !told.includes(name))
        .flatMap(([name, values]) =>
            values.split("\n").map((value) => (value === "true" ? `--${name}` : `--${name} ${value}`))
        );
}

function nameOf({ result, options }) {
    if (!result.program) return `${result.algorithm} (${result.strategy}) on ${plural(result.nodes, "node")}`;
    const command = [result.program, options.arguments].filter(Boolean).join(" ");
    return `${command} on ${plural(result.cgs, "CG")}`;
}

function jobLine(run) {
    const { result } = run;
    const sizes = ["n", "d", "k"]
        .filter((key) => result[key] > 0)
        .map((key) => `${key} = ${count(result[key])}`);
    const problem = result.program
        ? ""
        : ` \u00b7 ${run.source ? `${run.source}: ` : ""}` + `${[...sizes, result.precision].join(", ")}`;
    return html(
        "p",
        {},
        run.tag ? html("span", { class: "tag" }, run.tag) : "",
        html("b", {}, nameOf(run)),
        problem,
        ...settingsOf(run).flatMap((setting) => [" \u00b7 ", html("code", {}, setting)])
    );
}

/* ---- Advice. Each rests on the run's own figures. ---- */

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
    return "Sending fewer bytes, or another collective, would help; more nodes may not.";
}

function adviseOnDma({ result }) {
    if (result.bytes.dma > 0.5 * result.time.total_s * result.peak.dma_bytes_per_s)
        return (
            "Memory is near its bandwidth, so only moving fewer bytes would help: larger tiles, or " +
            "reads that are shared over the buses."
        );
    return (
        "The CPEs wait for memory, though it is far from its bandwidth. Fewer and longer requests, or " +
        "computing while they are under way, would help."
    );
}

function adviseOnArithmetic({ result }) {
    const cut = cutOf(result);
    if (cut && cut.cpes.working <= cut.cpes.workers / 2)
        return `Only ${count(cut.cpes.working)} CPEs of a CG have a share. A cut that uses all would help.`;
    return "Faster inner loops or more nodes would help more than bandwidth would.";
}

const ADVICE = {
    compute: adviseOnArithmetic,
    dma: adviseOnDma,
    register: () => "Fewer and longer exchanges between the CPEs would help, or a cut that needs none.",
    network: adviseOnMpi,
    other: () => "Fewer and longer kernels would help: the job is small for this many CPEs.",
};

/* The hints of a program are about its CPEs, which may not be what takes the time. */
function advise(run) {
    const { result } = run;
    const onMpe = (result.lines || []).filter(({ processor }) => processor === "mpe");
    const ownCycles = (line) => line.compute_cycles + line.memory_cycles;
    const [own, all] = [sum(onMpe.map(ownCycles)), sum(onMpe.map(({ cycles }) => cycles))];
    if (own > all / 2)
        return (
            `The MPE's own code takes ${percent(own, all)} of the time, and its heaviest line is ` +
            `${visible(placeOf(bestOf(onMpe, ownCycles)))}. Moving work to the CPEs would help.`
        );
    const kind = bestOf(KINDS, (key) => result.breakdown_s[key]);
    return kind === "dma" && (result.hints || []).length > 0
        ? `${visible(result.hints[0].message)}.`
        : ADVICE[kind](run);
}

/* ---- The screen ---- */

function figuresOf({ result }) {
    const total = result.time.total_s;
    const bandwidth = [percent(result.bytes.dma, total * result.peak.dma_bytes_per_s), "of DMA bandwidth"];
    if (result.program)
        return [
            [seconds(total), "in all"],
            [count(result.spawns), result.spawns === 1 ? "spawn" : "spawns"],
            [bytes(result.bytes.dma), "by DMA"],
            bandwidth,
        ];
    return [
        [seconds(result.time.iteration_s), "an iteration"],
        [seconds(total), `in all, with ${plural(result.iterations, "iteration")}`],
        [count(64 * result.cgs), `CPEs in ${plural(result.cgs, "CG")}`],
        [percent(result.flops, total * result.peak.flops_per_s), "of peak flop/s"],
        bandwidth,
    ];
}

function remarksOf({ result, tag }) {
    const remark = (style, text) => html("li", { class: style }, tag ? `${tag}: ` : "", text);
    const findings = result.findings || [];
    return html(
        "ul",
        { class: "remarks" },
        findings.length > 0
            ? remark(
                  "finding",
                  html("a", { href: "#source" }, `--check has ${plural(findings.length, "finding")}.`)
              )
            : "",
        result.status ? remark("finding", `The program ended with status ${result.status}.`) : "",
        ...result.warnings.map((text) => remark("hint", `Warning: ${text}`))
    );
}

const timeBar = ({ result }) =>
    stack(
        partsByKind(result.breakdown_s),
        mostOf((any) => any.result.time.total_s)
    );

function showOne(run) {
    const { result } = run;
    const entry = ([value, name]) => html("div", {}, html("dt", {}, name), html("dd", {}, value));
    $("#point").textContent = sentence(run.bottleneck);
    $("#headline").append(
        ...timeBar(run),
        html("dl", { id: "figures" }, ...figuresOf(run).map(entry)),
        html(
            "p",
            { id: "advice" },
            advise(run),
            html("br", {}),
            result.prediction
                ? "Times are simulated, and a prediction: this job has not been measured on the real machine."
                : "Times are simulated, for a schedule that has been measured on the real machine."
        ),
        remarksOf(run)
    );
}

/* How `second` stands to `first`, for a cell of a table. */
function ratioWords(first, second) {
    if (Math.abs(second - first) <= 1e-9 * first) return "the same";
    if (Math.abs(second - first) < 5e-4 * first) return "about the same";
    if (first === 0 || second === 0) return second === 0 ? "gone" : "new";
    if (second >= 2 * first) return `\u00d7 ${round3(second / first)}`;
    if (first >= 2 * second) return `\u00f7 ${round3(first / second)}`;
    return `${percent(Math.abs(second - first), first)} ${second > first ? "more" : "less"}`;
}

function verdict(first, second) {
    const times = `${seconds(second)} against ${seconds(first)}`;
    if (Math.abs(second - first) <= 1e-9 * first) return `B takes as long as A: ${seconds(first)}.`;
    if (first === 0 || second === 0) return `B takes ${times}.`;
    if (first >= 1.1 * second) return `B is ${round3(first / second)} times as fast as A: ${times}.`;
    if (second >= 1.1 * first) return `B takes ${round3(second / first)} times as long as A: ${times}.`;
    const change = percent(Math.abs(second - first), first);
    return `B takes ${change} ${second > first ? "more" : "less"} time: ${times}.`;
}

function showTwo() {
    $("#point").textContent = verdict(...runs.map(({ result }) => result.time.total_s));
    for (const run of runs)
        $("#headline").append(
            html(
                "div",
                { "data-run": run.tag },
                html("p", {}, html("span", { class: "tag" }, run.tag), sentence(run.bottleneck)),
                ...timeBar(run)
            )
        );
    $("#headline").append(
        html("p", { id: "advice" }, "Times are simulated. Both runs are drawn on the same scales."),
        ...runs.map(remarksOf)
    );
}

function showHeadline() {
    const titleOf = (run) =>
        [nameOf(run) + (run.source ? `: ${run.source}` : ""), ...settingsOf(run)].join(" ");
    document.title = runs.map(titleOf).join(" against ");
    $("#job").append(...runs.map(jobLine));
    if (runs.length === 1) showOne(runs[0]);
    else showTwo();
}
