/* What the sections share: the run's data, numbers as text, elements, and the look of each kind of time.
 * Text reaches the page only through append() and textContent, so no name is ever read as markup. */
/* exported run, result, timeline, PART, KINDS, LOOKS, $, html, svg, say, count, plural, seconds, bytes, rate,
   percent, round3, sum, swatch, paint, stack, meters, indexAt, eventAt, fitCanvas, ticks, packed */
"use strict";

const $ = (selector) => document.querySelector(selector);
const run = JSON.parse($("#run").textContent);
const result = run.result;

/* ---- Numbers ---- */

const sum = (values) => values.reduce((total, value) => total + value, 0);
const count = (value) => Math.round(value).toLocaleString("en-US");
const plural = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
const round3 = (value) => (value >= 999.5 ? count(value) : value.toPrecision(3));

function scaled(value, units) {
    let unit = 0;
    for (; value >= 999.5 && unit + 1 < units.length; unit++) value /= 1000;
    return `${unit === 0 && Number.isInteger(value) ? value : round3(value)}\u00a0${units[unit]}`;
}

const seconds = (value) => (value === 0 ? "0\u00a0s" : scaled(value * 1e9, ["ns", "\u00b5s", "ms", "s"]));
const bytes = (value) => scaled(value, ["B", "kB", "MB", "GB", "TB", "PB", "EB"]);
const rate = (value) => scaled(value, ["", "k", "M", "G", "T", "P", "E"].map((size) => `${size}flop/s`));

function percent(part, whole) {
    const value = whole > 0 ? (100 * part) / whole : 0;
    if (value > 0 && value < 0.05) return "<0.1%";
    return `${value.toFixed(value > 0 && value < 9.95 ? 1 : 0)}%`;
}

/* Round numbers between two others, at most about `most` of them. */
function ticks(from, to, most) {
    const power = 10 ** Math.floor(Math.log10((to - from) / most));
    const step = power * [1, 2, 5, 10].find((factor) => (to - from) / (power * factor) <= most * 1.001);
    const first = Math.ceil(from / step);
    const length = Math.min(Math.floor(to / step) - first + 1, most + 2);
    return Array.from({ length }, (_, i) => (first + i) * step);
}

/* ---- Elements ---- */

function filled(element, attributes, children) {
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.append(...children);
    return element;
}

const html = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
    filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/* The sentence under a section's heading. */
function say(section, text) {
    $(`#${section} .lead`).textContent = text;
}

/* Clears a canvas, and returns a context that draws in CSS pixels. */
function fitCanvas(canvas) {
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    const context = canvas.getContext("2d");
    context.scale(devicePixelRatio, devicePixelRatio);
    return context;
}

/* ---- Looks: each has its own hue, lightness, texture and sign. ---- */

const KINDS = ["compute", "dma", "register", "network", "other"];
const RISING = "M-3 3L3-3M0 12L12 0M9 15L15 9";
const FALLING = "M-3 9L3 15M0 0L12 12M9-3L15 3";
const LOOKS = {
    compute: { name: "compute", fill: "#00599c", ink: "#fff", sign: "+" },
    dma: { name: "DMA", fill: "#f9bb3d", ink: "#000", sign: "\u2193", texture: [RISING, "#9c6500"] },
    register: {
        name: "register buses", fill: "#2fb28a", ink: "#000", sign: "\u2194",
        texture: ["M1.5 3h3M7.5 9h3", "#fff"],
    },
    network: { name: "MPI", fill: "#e3a3c7", ink: "#000", texture: [FALLING, "#7d2456"] },
    other: { name: "launches", fill: "#555", ink: "#fff", texture: ["M3 0v12M9 0v12", "#ddd"] },
    wait: { name: "waiting for others", fill: "#d4d8dc", ink: "#000", sign: "\u00b7\u00b7" },
    folded: { name: "folded", fill: "#e9f1f8", ink: "#000", texture: ["M4 3l3 3l-3 3", "#86a5bf"] },
    "left-out": { name: "left out", fill: "#f5f2ee", ink: "#000", sign: "?", texture: ["M5 6h2", "#555"] },
    kernel: { fill: "#bcdcf5", ink: "#000" },
    phase: { fill: "#ebe6d2", ink: "#000" },
    idle: { name: "finished", fill: "#fff", ink: "#000", sign: "" },
};

for (const look of Object.values(LOOKS)) {
    look.tile = html("canvas", { width: 12, height: 12 });
    const context = look.tile.getContext("2d", { willReadFrequently: true });
    context.fillStyle = look.fill;
    context.fillRect(0, 0, 12, 12);
    if (look.texture) {
        context.strokeStyle = look.texture[1];
        context.lineWidth = 1.6;
        context.stroke(new Path2D(look.texture[0]));
    }
    look.pattern = context.createPattern(look.tile, "repeat");
    look.url = look.tile.toDataURL();
}

const paint = (look) => `background: url(${look.url})`;
const swatch = (look) => html("span", { class: "swatch", style: paint(look) });

/* One bar of parts {name, value, look}, with its legend. */
function stack(parts, describe) {
    const whole = sum(parts.map((part) => part.value));
    const shown = parts.filter((part) => part.value > 0);
    const piece = (part) =>
        html("div", { style: `width: ${(100 * part.value) / whole}%; ${paint(part.look)}` },
            part.value > 0.16 * whole ? html("span", {}, part.name) : "");
    const key = (part) =>
        html("span", {}, swatch(part.look), `${part.name} `, html("b", {}, describe(part.value, whole)));
    return [html("div", { class: "stack" }, ...shown.map(piece)),
        html("p", { class: "legend" }, ...shown.map(key))];
}

/* A table of the same parts, with a bar for each. */
function meters(title, parts, format) {
    const whole = sum(parts.map((part) => part.value));
    const row = ({ name, value, look }) => html("tr", {},
        html("th", { scope: "row" }, name), html("td", {}, format(value)),
        html("td", {}, percent(value, whole)),
        html("td", { class: "meter" },
            html("div", { style: `width: ${whole > 0 ? (100 * value) / whole : 0}%; ${paint(look)}` })));
    return html("div", {}, html("h3", {}, title), html("table", {}, ...parts.map(row)));
}

/* ---- The timeline. src/views/timeline.h has the parts' numbers and the layout of an event. ---- */

const PART = { phases: -3, rank: -2, kernels: -1, cpe: 0, controller: 64, data: 65, row: 69, column: 77 };

/* Reads each record of `size` bytes in the element of that id. */
function packed(id, size, read) {
    const text = atob($(id).textContent);
    const view = new DataView(new ArrayBuffer(text.length));
    for (let i = 0; i < text.length; i++) view.setUint8(i, text.charCodeAt(i));
    const field = (at) => (type, offset) => view[`get${type}`](at + offset, run.timeline.little_endian);
    return Array.from({ length: view.byteLength / size }, (_, i) => read(field(i * size)));
}

const timeline = run.timeline;
for (const track of timeline.tracks) track.events = [];
packed("#events", 24, (field) => timeline.tracks[field("Uint16", 20)].events.push({
    start: field("Float64", 0),
    end: field("Float64", 8),
    label: timeline.labels[field("Uint32", 16)],
    cpe: field("Int16", 22),
}));
for (const track of timeline.tracks) track.events.sort((a, b) => a.start - b.start);

/* The index of the last event that has started by `time`, or -1. */
function indexAt(events, time) {
    let low = 0;
    for (let high = events.length; low < high;) {
        const middle = (low + high) >> 1;
        if (events[middle].start <= time) low = middle + 1;
        else high = middle;
    }
    return low - 1;
}

function eventAt(events, time) {
    const event = events[indexAt(events, time)];
    return event && time < event.end ? event : undefined;
}
