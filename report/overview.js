/* The first screen, the cut of n, k and d, and the LDM map. */
/* global run, result, KINDS, LOOKS, $, html, svg, say, count, plural, seconds, bytes, percent, sum, stack */
"use strict";

const ADVICE = {
    compute: "Faster inner loops or more nodes would help more than bandwidth would.",
    dma: "Larger tiles, longer requests or reads shared over the buses would help more than faster CPEs.",
    register: "Fewer and longer exchanges between the CPEs would help, or a cut that needs none.",
    network: "Smaller messages or another collective would help; more nodes may not.",
    other: "Fewer and longer kernels would help: the job is small for this many CPEs.",
};

function showHeadline() {
    const sizes = ["n", "d", "k"].filter((key) => result[key] > 0);
    const job = `${result.algorithm} (${result.strategy}) on ${plural(result.nodes, "node")}`;
    document.title = `${job}${run.source ? `: ${run.source}` : ""}`;
    $("#job").append(html("b", {}, job), ` \u00b7 ${run.source ? `${run.source}: ` : ""}`,
        `${sizes.map((key) => `${key} = ${count(result[key])}`).join(", ")}, ${result.precision}`);
    $("#point").textContent = `${run.bottleneck[0].toUpperCase()}${run.bottleneck.slice(1)}.`;
    $("#headline-bar").append(...stack(
        KINDS.map((kind) => ({ name: LOOKS[kind].name, value: result.breakdown_s[kind], look: LOOKS[kind] })),
        percent));

    const total = result.time.total_s;
    const figures = [
        [seconds(result.time.iteration_s), "an iteration"],
        [seconds(total), `in all, with ${plural(result.iterations, "iteration")}`],
        [count(64 * result.cgs), `CPEs in ${plural(result.cgs, "CG")}`],
        [percent(result.flops, total * result.peak.flops_per_s), "of peak flop/s"],
        [percent(result.bytes.dma, total * result.peak.dma_bytes_per_s), "of DMA bandwidth"],
    ];
    for (const [value, name] of figures)
        $("#figures").append(html("div", {}, html("dt", {}, name), html("dd", {}, value)));
    $("#advice").append(ADVICE[result.bottleneck], html("br", {}), result.prediction
        ? "Times are simulated, and a prediction: this job has not been measured on the real machine."
        : "Times are simulated, for a schedule that has been measured on the real machine.");
    $("#warnings").append(...result.warnings.map((text) => html("li", {}, `Warning: ${text}`)));
}

/* ---- The cut ---- */

const AXES = { n: "samples", k: "centroids", d: "dimensions" };

/* A matrix of `rows` x d, ruled into its parts, with the first part filled. Many parts are drawn as 32. */
function matrix(x, rows, sizes, split) {
    const [y, width, height] = [62, 230, 170];
    const [down, across] = [split[rows], split.d].map((parts) => Math.min(parts, 32));
    const rules = [];
    for (let i = 1; i < down - 0.01; i++) rules.push(`M${x} ${y + (height * i) / down}h${width}`);
    for (let i = 1; i < across - 0.01; i++) rules.push(`M${x + (width * i) / across} ${y}v${height}`);
    const parts = Math.round(split[rows] * split.d);
    const centred = (at, text, style = "") =>
        svg("text", { x: x + width / 2, y: at, class: `middle ${style}` }, text);
    return svg("g", {},
        centred(22, AXES[rows], "strong"),
        centred(50, `${count(sizes[rows])} \u00d7 ${count(sizes.d)}`),
        svg("rect", { x, y, width, height, class: "box" }),
        svg("path", { d: rules.join(""), stroke: "#6b7782" }),
        svg("rect", { x, y, width: width / across, height: height / down, fill: LOOKS.compute.fill }),
        centred(y + height + 28, parts === 1 ? "each needs it all" : `in ${count(parts)} parts`));
}

function level(title, sizes, split) {
    return html("div", {}, html("h3", {}, title),
        svg("svg", { viewBox: "0 0 560 270", role: "img", "aria-label": title },
            matrix(10, "n", sizes, split), split.k ? matrix(300, "k", sizes, split) : ""));
}

function describeSplit(split) {
    const cuts = Object.keys(AXES).filter((axis) => split[axis] > 1);
    return cuts.map((axis) => `the ${AXES[axis]} ${count(split[axis])} ways`).join(" and ") || "nothing";
}

function showPartition({ cgs, cpes, tile }) {
    const divided = (sizes, split) =>
        Object.fromEntries(Object.keys(AXES).map((axis) => [axis, Math.ceil(sizes[axis] / split[axis])]));
    const ofCg = divided(result, cgs);
    const ofCpe = divided(ofCg, cpes);
    say("cut", `The CGs divide ${describeSplit(cgs)}. In each, the 64 CPEs divide ${describeSplit(cpes)}.`);
    $("#cut .pair").append(level("The problem, and one CG's share (dark)", result, cgs),
        level("That share, and one CPE's part of it (dark)", ofCg, cpes));

    const columns = [["the problem", result], ["a CG", ofCg], ["a CPE", ofCpe], ["in LDM at a time", tile]];
    $("#cut table").append(
        html("tr", {}, html("th", {}), ...columns.map(([name]) => html("th", { scope: "col" }, name))),
        ...Object.entries(AXES).map(([axis, name]) => html("tr", {},
            html("th", { scope: "row" }, `${axis}, ${name}`),
            ...columns.map(([, sizes]) => html("td", {}, count(sizes[axis]))))));
}

/* An algorithm that reports no partition still shows which samples it asked for. */
function showHeld({ n, d }) {
    say("cut", `The busiest of the ${plural(result.cgs, "CG")} holds ${count(n)} of the ${count(result.n)} ` +
        `samples, with ${count(d)} of their ${plural(result.d, "dimension")}.`);
    if (n > 0 && d > 0)
        $("#cut .pair").append(
            level("The samples, and one CG's share (dark)", result, { n: result.n / n, d: result.d / d }));
}

/* ---- LDM ---- */

function showLdm({ buffers, capacity_bytes: capacity }) {
    if (!buffers) {
        say("ldm", "The iterations put nothing in LDM.");
        return;
    }
    const looks = [...KINDS, "kernel", "wait", "folded"].map((name) => LOOKS[name]);
    const parts = Object.entries(buffers)
        .map(([name, value], i) => ({ name, value, look: looks[i % looks.length] }));
    const used = sum(parts.map((part) => part.value));
    const largest = parts.reduce((a, b) => (b.value > a.value ? b : a));
    say("ldm", `The main kernel fills ${percent(used, capacity)} of the ${count(capacity)} B of its ` +
        `fullest CPE. The largest buffer, \u201c${largest.name}\u201d, takes ${bytes(largest.value)}.`);
    parts.push({ name: "free", value: capacity - used, look: LOOKS.idle });
    $("#ldm").append(...stack(parts, (value) => `${count(value)} B`));
}

showHeadline();
if (result.partition && result.partition.tile) showPartition(result.partition);
else showHeld(run.held);
showLdm(result.ldm);
