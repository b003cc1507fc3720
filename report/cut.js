/* How a job's problem is divided among the CGs and the CPEs. */
/* global LOOKS, eachRun, say, html, svg, svgText, figure, table, count, plural, listOf, stack */
/* exported showCut, cutOf */
"use strict";

const AXES = { n: "samples", k: "centroids", d: "dimensions" };
const byAxis = (value) => Object.fromEntries(Object.keys(AXES).map((axis) => [axis, value(axis)]));

/* What a `split` really does to `sizes`: there are no more parts than things, and the other workers get
 * nothing. */
function divide(sizes, split) {
    const parts = byAxis((axis) => Math.min(split[axis], sizes[axis]));
    return {
        sizes,
        parts,
        share: byAxis((axis) => Math.ceil(sizes[axis] / split[axis])),
        workers: split.n * split.k * split.d,
        working: parts.n * parts.k * parts.d,
    };
}

/* Undefined for a result that has no partition. */
function cutOf(result) {
    if (!result.partition || !result.partition.tile) return undefined;
    const cgs = divide(result, result.partition.cgs);
    return { cgs, cpes: divide(cgs.share, result.partition.cpes) };
}

/* ---- Drawing ---- */

/* A matrix {name, rows, columns, down, across} with its first part filled, and ruled if there is room for
 * that. */
function drawMatrix({ name, rows, columns, down, across }, x, width) {
    const [y, height] = [46, 130];
    const [tall, wide] = [height / down, width / across];
    const rules = [];
    for (let at = tall; tall >= 3 && at < height - 0.5; at += tall) rules.push(`M${x} ${y + at}h${width}`);
    for (let at = wide; wide >= 3 && at < width - 0.5; at += wide) rules.push(`M${x + at} ${y}v${height}`);
    const parts = Math.round(down * across);
    const middle = x + width / 2;
    return svg(
        "g",
        {},
        svgText(middle, 16, "middle strong", name),
        svgText(middle, 37, "middle", `${count(rows)} \u00d7 ${count(columns)}`),
        svg("rect", { x, y, width, height, class: "box" }),
        svg("path", { d: rules.join(""), stroke: "#6b7782" }),
        svg("rect", { x, y, width: Math.max(wide, 2), height: Math.max(tall, 2), fill: LOOKS.compute.fill }),
        svgText(
            middle,
            y + height + 21,
            "middle",
            parts === 1 ? "each needs it all" : `in ${count(parts)} parts`
        )
    );
}

function drawLevels(panel, levels) {
    const pair = panel.appendChild(html("div", { class: "pair" }));
    const frames = levels.map(([title]) => pair.appendChild(html("div", {}, html("h3", {}, title))));
    levels.forEach(([title, matrices], i) =>
        figure(frames[i], title, (width) => {
            const room = width / matrices.length;
            const wide = Math.min(room - 24, 220);
            return {
                height: 204,
                shapes: matrices.map((one, at) => drawMatrix(one, (at + 0.5) * room - wide / 2, wide)),
            };
        })
    );
}

/* ---- An algorithm that reports its partition ---- */

function describeLevel({ parts }) {
    const cuts = Object.keys(AXES).filter((axis) => parts[axis] > 1);
    return listOf(cuts.map((axis) => `the ${AXES[axis]} ${count(parts[axis])} ways`)) || "nothing";
}

function showIdle(panel, { workers, working }, noun, where) {
    if (working === workers) return;
    const parts = [
        { name: `${plural(working, noun)} with a share`, value: working, look: LOOKS.compute },
        { name: `${plural(workers - working, `idle ${noun}`)}`, value: workers - working, look: LOOKS.idle },
    ];
    panel.append(
        html("div", { class: "idle" }, html("h3", {}, `The ${noun}s ${where}`), ...stack(parts, workers))
    );
}

function showPartition({ result }, panel) {
    const { cgs, cpes } = cutOf(result);
    const idle = cpes.workers - cpes.working;
    say(
        panel,
        `The CGs divide ${describeLevel(cgs)}. In each, the CPEs divide ${describeLevel(cpes)}` +
            (idle > 0 ? `, which leaves ${count(idle)} of the ${count(cpes.workers)} with nothing.` : ".")
    );
    const matrices = ({ sizes, parts }) =>
        ["n", "k"].map((axis) => ({
            name: AXES[axis],
            rows: sizes[axis],
            columns: sizes.d,
            down: parts[axis],
            across: parts.d,
        }));
    drawLevels(panel, [
        ["The problem, and one CG's share (dark)", matrices(cgs)],
        ["That share, and one CPE's part of it (dark)", matrices(cpes)],
    ]);
    showIdle(panel, cgs, "CG", "of the job");
    showIdle(panel, cpes, "CPE", "of the fullest CG");
    const rows = [
        ["the problem", result],
        ["a CG", cgs.share],
        ["a CPE", cpes.share],
        ["in LDM at a time", result.partition.tile],
    ];
    panel.append(
        table(
            ["", ...Object.keys(AXES)],
            rows.map(([name, sizes]) => [name, ...Object.keys(AXES).map((axis) => count(sizes[axis]))])
        )
    );
}

/* ---- The others. `held` is the block of the data that the busiest CG has read for itself. ---- */

const samplesOf = (n, d, down) => ({ name: "samples", rows: n, columns: d, down, across: 1 });
const inputSize = ({ result, options }) => result.n / Number(options.batch || 1);
const ofEachInput = ({ options }) => (options.batch > 1 ? " of an input" : "");

function cutOfPic(run) {
    const { result, held } = run;
    const n = inputSize(run);
    if (!["gaussian", "cosine"].includes(result.affinity))
        return {
            text: "The CGs divide the rows of the graph's sparse affinity matrix. A step multiplies by it.",
        };
    return {
        text:
            `A CG needs all ${count(n)} samples${ofEachInput(run)}. What the CGs divide is the affinity ` +
            `matrix: the busiest has ${count(held.n)} of its ${count(n)} rows.`,
        matrices: [
            samplesOf(n, result.d, 1),
            { name: "affinities", rows: n, columns: n, down: n / held.n, across: 1 },
        ],
    };
}

function cutOfFuzzyMinimals(run) {
    const { result, held } = run;
    const n = inputSize(run);
    return {
        text:
            `A CG needs all ${count(n)} samples${ofEachInput(run)}. Each sample starts a descent, and ` +
            `those are what the CGs divide: ${count(held.n)} fall to the busiest.`,
        matrices: [
            samplesOf(n, result.d, 1),
            { name: "descents", rows: n, columns: result.d, down: n / held.n, across: 1 },
        ],
    };
}

function cutOfEcvq({ result: { trials, sample, cgs } }) {
    const sharing = trials >= cgs ? "A trial stays on one CG" : `The CGs of a trial divide its vectors`;
    return {
        text:
            `The CGs divide the ${plural(trials, "trial")}, of ${plural(sample, "training vector")} each. ` +
            `${sharing}. The samples are divided only for the summary by the best trial.`,
        matrices: [
            {
                name: "trials \u00d7 vectors",
                rows: trials,
                columns: sample,
                down: Math.min(trials, cgs),
                across: Math.max(Math.floor(cgs / trials), 1),
            },
        ],
    };
}

function cutOfAny({ result: { n, d, cgs }, held }, afterwards = "What MPI brings it later is not shown.") {
    const matrix = { ...samplesOf(n, d, n / held.n), across: d / held.d };
    return {
        text:
            `The busiest of the ${plural(cgs, "CG")} begins with ${count(held.n)} of the ${count(n)} ` +
            `samples, and ${count(held.d)} of their ${plural(d, "dimension")}. ${afterwards}`,
        matrices: held.n > 0 && held.d > 0 ? [matrix] : undefined,
    };
}

const CUTS = new Map([
    ["pic", cutOfPic],
    ["fuzzy-minimals", cutOfFuzzyMinimals],
    ["ecvq", cutOfEcvq],
    [
        "divisive",
        (run) => cutOfAny(run, "Where subtrees grow at once, each takes its samples to CGs of its own."),
    ],
]);

function showCut() {
    eachRun(
        "cut",
        ({ result }) => result.algorithm,
        (run, panel) => {
            if (cutOf(run.result)) {
                showPartition(run, panel);
                return;
            }
            const { text, matrices } = (CUTS.get(run.result.algorithm) || cutOfAny)(run);
            say(panel, text);
            if (matrices) drawLevels(panel, [["The problem, and one CG's share (dark)", matrices]]);
        }
    );
}
