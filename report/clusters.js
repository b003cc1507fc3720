/* The samples on a plane. A cluster has a shape and a number as well as a colour. */
/* global run, result, $, html, svg, say, count, plural, sum, ticks, packed */
"use strict";

/* Seven of Okabe and Ito's colours for deficient colour vision, and six shapes: 42 pairs. */
const COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#222", "#d55e00", "#56b4e9"];
const SHAPES = [
    "m-4 0a4 4 0 0 0 8 0a4 4 0 0 0-8 0", "m0-5l5 9h-10z", "m-4-4h8v8h-8z", "m0-6l5 6l-5 6l-5-6z",
    "m-1.5-5h3v3.5h3.5v3h-3.5v3.5h-3v-3.5h-3.5v-3h3.5z", "m0 5l5-9h-10z",
];
const MOST_NUMBERED = 24;

function axisOf(values, from, to) {
    const [least, most] = [Math.min(...values), Math.max(...values)];
    const margin = Math.max(0.04 * (most - least), 1e-9 * Math.abs(most)) || 1;
    const [low, high] = [least - margin, most + margin];
    return { ticks: ticks(low, high, 7), at: (value) => from + ((value - low) / (high - low)) * (to - from) };
}

function drawScatter(points) {
    const [left, right, roof, floor] = [120, 1100, 10, 540];
    const x = axisOf(points.map((point) => point.x), left, right);
    const y = axisOf(points.map((point) => point.y), floor, roof);
    const number = (value) => String(Number(value.toPrecision(6)));
    const picture = svg("svg", { viewBox: "0 0 1120 610", role: "img", "aria-label": "The clusters" },
        svg("path", { d: `M${left} ${roof}V${floor}H${right}`, class: "line" }),
        ...x.ticks.map((tick) =>
            svg("text", { x: x.at(tick), y: floor + 26, class: "middle" }, number(tick))),
        ...y.ticks.map((tick) => svg("text", { x: left - 8, y: y.at(tick) + 7, class: "end" }, number(tick))),
        svg("text", { x: (left + right) / 2, y: floor + 60, class: "middle" }, run.axes.x),
        svg("text", { transform: `translate(20 ${floor / 2}) rotate(-90)`, class: "middle" }, run.axes.y));

    const clusters = new Map(points.map((point) => [point.cluster, []]));
    for (const point of points) clusters.get(point.cluster).push([x.at(point.x), y.at(point.y)]);
    for (const [cluster, places] of clusters)
        picture.append(svg("path", {
            d: places.map((place) => `M${place}${SHAPES[cluster % SHAPES.length]}`).join(""),
            fill: COLOURS[cluster % COLOURS.length], opacity: 0.8,
        }));
    for (const [cluster, places] of clusters.size <= MOST_NUMBERED ? clusters : []) {
        const [atX, atY] = [0, 1].map((axis) => sum(places.map((place) => place[axis])) / places.length);
        picture.append(svg("circle", { cx: atX, cy: atY, r: 17, class: "box" }),
            svg("text", { x: atX, y: atY + 7, class: "middle strong" }, cluster));
    }
    return picture;
}

function showClusters() {
    if (!run.axes) {
        say("clusters", run.source ? "This run gives the samples no labels."
            : "A run by --shape has no data, so it finds no clusters. Give a data file to see them.");
        return;
    }
    const points = packed("#points", 24,
        (field) => ({ x: field("Float64", 0), y: field("Float64", 8), cluster: field("Float64", 16) }));
    const { smallest, largest } = result.cluster_size;
    say("clusters", `${run.source} falls into ${plural(result.clusters, "cluster")} ` +
        `of ${count(smallest)} to ${count(largest)} samples.` +
        (result.quality ? ` The adjusted Rand index is ${result.quality.adjusted_rand.toFixed(3)}.` : ""));
    $("#clusters").append(drawScatter(points));
    if (points.length < result.n)
        $("#clusters").append(html("p", { class: "note" },
            `${count(points.length)} of the ${count(result.n)} samples are drawn.`));
}

showClusters();
