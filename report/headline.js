/* The first screen: the job, what held it back, and what might help. */
/* global runs, mostOf, $, html, count, plural, seconds, bytes, percent, round3, visible, stack, partsByKind,
   mainPointOf, adviceOn */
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

/* ---- The screen ---- */

const MOST_FINDINGS = 3; /* the source has them all */

function figuresOf({ result }) {
    const total = result.time.total_s;
    const bandwidth = [
        percent(result.bytes.dma, total * result.peak.dma_bytes_per_s),
        "of DMA bandwidth, on average",
    ];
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

/* What a reader must know before any time. A run by shape has no data to converge on. */
function remarksOf({ result, source, tag }) {
    const remark = (style, text) => html("li", { class: style }, tag ? `${tag}: ` : "", text);
    const findings = (result.findings || []).slice(0, MOST_FINDINGS);
    const steps = plural(result.iterations || 0, "iteration");
    return html(
        "ul",
        { class: "remarks" },
        ...findings.map(({ message }) => remark("finding", html("a", { href: "#source" }, visible(message)))),
        source && result.converged === false
            ? remark("finding", `Not converged: the run was stopped after ${steps}.`)
            : "",
        ...result.warnings.map((text) => remark("hint", `Warning: ${text}`))
    );
}

const timeBar = ({ spent }) =>
    stack(
        partsByKind(spent),
        mostOf((any) => any.result.time.total_s)
    );

function showOne(run) {
    const { result } = run;
    const entry = ([value, name]) => html("div", {}, html("dt", {}, name), html("dd", {}, value));
    $("#point").textContent = mainPointOf(run);
    $("#headline").append(
        remarksOf(run),
        ...timeBar(run),
        html("dl", { id: "figures" }, ...figuresOf(run).map(entry)),
        html(
            "p",
            { id: "advice" },
            ...adviceOn(run).flatMap((piece) => [piece, html("br", {})]),
            result.prediction
                ? "Times are simulated, and a prediction: this job has not been measured on the real machine."
                : "Times are simulated, for a schedule that has been measured on the real machine.",
            result.assumed ? ` Assumed: ${result.assumed}.` : ""
        )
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
                html("p", {}, html("span", { class: "tag" }, run.tag), mainPointOf(run)),
                remarksOf(run),
                ...timeBar(run)
            )
        );
    $("#headline").append(
        html("p", { id: "advice" }, "Times are simulated. Both runs are drawn on the same scales.")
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
