/* The samples on a plane. A cluster has a shape as well as a colour, and nothing is drawn over a sample. */
/* global runs, eachRun, say, html, svg, svgText, figure, count, plural, ticks */
/* exported showClusters */
"use strict";

/* Seven of Okabe and Ito's colours for deficient colour vision, and six shapes: 42 pairs. */
const COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#222", "#d55e00", "#56b4e9"];
const SHAPES = [
    "m-4 0a4 4 0 0 0 8 0a4 4 0 0 0-8 0",
    "m0-5l5 9h-10z",
    "m-4-4h8v8h-8z",
    "m0-6l5 6l-5 6l-5-6z",
    "m-1.5-5h3v3.5h3.5v3h-3.5v3.5h-3v-3.5h-3.5v-3h3.5z",
    "m0 5l5-9h-10z",
];
const MOST_IN_LEGEND = COLOURS.length * SHAPES.length;

const marksOf = (cluster, places) =>
    svg("path", {
        d: places.map((place) => `M${place}${SHAPES[cluster % SHAPES.length]}`).join(""),
        fill: COLOURS[cluster % COLOURS.length],
        opacity: 0.8,
    });

function axisOf(values, from, to, room) {
    const [least, most] = [Math.min(...values), Math.max(...values)];
    const margin = Math.max(0.04 * (most - least), 1e-9 * Math.abs(most)) || 1;
    const [low, high] = [least - margin, most + margin];
    return {
        ticks: ticks(low, high, Math.min(Math.floor(Math.abs(to - from) / room), 7)),
        at: (value) => from + ((value - low) / (high - low)) * (to - from),
    };
}

/* `clusters` maps each to its points. Runs on the same axes share their ranges. */
function drawScatter({ axes }, clusters, width) {
    const [left, right, roof, floor] = [68, width - 24, 8, Math.min(0.8 * width, 480)];
    const all = runs.filter((run) => run.axes && run.axes.x === axes.x).flatMap(({ points }) => points);
    const x = axisOf(
        all.map((point) => point.x),
        left,
        right,
        52
    );
    const y = axisOf(
        all.map((point) => point.y),
        floor,
        roof,
        40
    );
    const number = (value) =>
        Math.abs(value) >= 1e6 ? value.toExponential(1) : String(Number(value.toPrecision(6)));
    const shapes = [
        svg("path", { d: `M${left} ${roof}V${floor}H${right}`, class: "line" }),
        ...x.ticks.map((tick) => svgText(x.at(tick), floor + 20, "middle", number(tick))),
        ...y.ticks.map((tick) => svgText(left - 6, y.at(tick) + 5, "end", number(tick))),
        ...[...clusters].map(([cluster, points]) =>
            marksOf(
                cluster,
                points.map((point) => [x.at(point.x), y.at(point.y)])
            )
        ),
    ];
    return { height: floor + 26, shapes };
}

function showScatter(run, panel) {
    const { result, points } = run;
    const { smallest, largest } = result.cluster_size;
    say(
        panel,
        `${run.source} falls into ${plural(result.clusters, "cluster")} ` +
            `of ${count(smallest)} to ${count(largest)} samples.` +
            (result.quality ? ` The adjusted Rand index is ${result.quality.adjusted_rand.toFixed(3)}.` : "")
    );
    const clusters = new Map(
        points
            .map(({ cluster }) => cluster)
            .sort((a, b) => a - b)
            .map((one) => [one, []])
    );
    for (const point of points) clusters.get(point.cluster).push(point);
    panel.append(html("div", { class: "upwards" }, run.axes.y));
    figure(panel, "The clusters", (width) => drawScatter(run, clusters, width));
    panel.append(html("div", { class: "across" }, run.axes.x));

    const key = ([cluster, own]) =>
        html(
            "span",
            {},
            svg("svg", { class: "mark", viewBox: "-7 -7 14 14" }, marksOf(cluster, [[0, 0]])),
            html("b", {}, cluster),
            ` (${count(own.length)})`
        );
    panel.append(
        html("p", { class: "legend" }, ...[...clusters].slice(0, MOST_IN_LEGEND).map(key)),
        html(
            "p",
            { class: "note" },
            "The legend gives each cluster's label, and how many of its samples are drawn. ",
            points.length < result.n
                ? `${count(points.length)} of the ${count(result.n)} samples are drawn. `
                : "",
            result.clusters > MOST_IN_LEGEND ? `The marks repeat after ${MOST_IN_LEGEND} clusters.` : ""
        )
    );
}

const showClusters = () => eachRun("clusters", ({ axes }) => axes, showScatter);
