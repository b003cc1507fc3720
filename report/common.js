/* What all sections share: numbers as text, elements, and drawings that fit the screen.
 * Text reaches the page only through append() and textContent, so no name is ever read as markup. */
/* exported $, html, svg, svgText, button, table, sum, largest, bestOf, numbers, clamp, count, amount, plural,
   round3, seconds, instant, bytes, rate, percent, quoted, sentence, listOf, visible, ticks, fitted, figure,
   fitCanvas, typeScale */
"use strict";

/* ---- Numbers ---- */

const sum = (values) => values.reduce((total, value) => total + value, 0);
const largest = (values) => values.reduce((most, value) => Math.max(most, value), 0);
const numbers = (length) => Array.from({ length }, (_, i) => i);
const clamp = (value, least, most) => Math.max(Math.min(value, most), least);

/* The first of the items with the highest score. */
function bestOf(items, score) {
    const scores = items.map(score);
    return items[scores.reduce((best, value, i) => (value > scores[best] ? i : best), 0)];
}

/* Round numbers between two others, at most about `most` of them. */
function ticks(from, to, most) {
    const power = 10 ** Math.floor(Math.log10((to - from) / most));
    const step = power * [1, 2, 5, 10].find((factor) => (to - from) / (power * factor) <= most * 1.001);
    const first = Math.ceil(from / step);
    const length = Math.min(Math.floor(to / step) - first + 1, most + 2);
    return Array.from({ length }, (_, i) => (first + i) * step);
}

/* ---- Text ---- */

const count = (value) => Math.round(value).toLocaleString("en-US");
/* A mean, which may be less than 1. */
const amount = (value) => (value >= 9.95 ? count(value) : String(Number(value.toPrecision(2))));
const plural = (value, noun) => `${amount(value)} ${noun}${amount(value) === "1" ? "" : "s"}`;
const round3 = (value) => (value >= 999.5 ? count(value) : value.toPrecision(3));
const quoted = (name) => `\u201c${name}\u201d`;
const sentence = (clause) => `${clause[0].toUpperCase()}${clause.slice(1)}.`;
const listOf = (words) => [words.slice(0, -1).join(", "), ...words.slice(-1)].filter(Boolean).join(" and ");

function scaled(value, units) {
    let unit = 0;
    for (; value >= 999.5 && unit + 1 < units.length; unit++) value /= 1000;
    return `${unit === 0 && Number.isInteger(value) ? value : round3(value)}\u00a0${units[unit]}`;
}

const TIME_UNITS = ["ns", "\u00b5s", "ms", "s"];
const seconds = (value) => (value === 0 ? "0\u00a0s" : scaled(value * 1e9, TIME_UNITS));
const bytes = (value) => scaled(value, ["B", "kB", "MB", "GB", "TB", "PB", "EB"]);
const rate = (value) =>
    scaled(
        value,
        ["", "k", "M", "G", "T", "P", "E"].map((size) => `${size}flop/s`)
    );

/* A time on the run's clock, with enough digits to tell it from one that is `resolution` away. */
function instant(time, resolution) {
    if (time <= 0) return "0\u00a0s";
    const unit = clamp(Math.floor(Math.log10(time * 1.000001e9) / 3), 0, TIME_UNITS.length - 1);
    const size = 1e-9 * 1000 ** unit;
    const decimals = clamp(Math.ceil(Math.log10(size / resolution) - 1e-6), 0, 13);
    return `${(time / size).toFixed(decimals)}\u00a0${TIME_UNITS[unit]}`;
}

/* Only all is 100%, and only nothing is 0%. */
function percent(part, whole) {
    const value = whole > 0 ? (100 * part) / whole : 0;
    if (value > 0 && value < 0.05) return "<0.1%";
    if (value >= 99.5 && value < 100 - 1e-7) return value < 99.95 ? `${value.toFixed(1)}%` : ">99.9%";
    return `${value.toFixed(value > 0 && value < 9.95 ? 1 : 0)}%`;
}

/* Control characters would show as nothing, and those of direction would reorder what follows them. */
const visible = (text) =>
    text.replace(
        /(?!\t)[\p{Cc}\u200e\u200f\u2028-\u202e\u2066-\u2069]/gu,
        (mark) => `\u2039U+${mark.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}\u203a`
    );

/* ---- Elements ---- */

const $ = (selector) => document.querySelector(selector);

function filled(element, attributes, children) {
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.append(...children);
    return element;
}

const html = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
    filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const svgText = (x, y, style, text) => svg("text", { x, y, class: style }, text);
const button = (style, text, onclick) => Object.assign(html("button", { class: style }, text), { onclick });

/* Each row begins with its heading. `headings` may be empty. */
function table(headings, rows) {
    const cell = (content, i) => (i === 0 ? html("th", { scope: "row" }, content) : html("td", {}, content));
    const head = html("tr", {}, ...headings.map((name) => html("th", { scope: "col" }, name)));
    return html(
        "table",
        {},
        headings.length > 0 ? head : "",
        ...rows.map((row) => html("tr", {}, ...row.map(cell)))
    );
}

/* ---- Drawings are made at the size at which they are shown, so their text is never shrunk. ---- */

/* The page's type grows with the screen, for a projector. This is by how much. */
const typeScale = () => parseFloat(getComputedStyle(document.documentElement).fontSize) / 16;

/* Calls `draw` with the width of an element of the page: now, and whenever that changes. */
function fitted(element, draw) {
    let drawn = 0;
    const redraw = () => {
        if (element.clientWidth > 0 && element.clientWidth !== drawn) draw((drawn = element.clientWidth));
    };
    addEventListener("resize", redraw);
    redraw();
}

/* Appends a drawing to an element of the page. `draw` takes a width, and returns a height and shapes. */
function figure(parent, name, draw) {
    const frame = parent.appendChild(html("div", { class: "figure" }));
    fitted(frame, (pixels) => {
        const width = pixels / typeScale();
        const { height, shapes } = draw(width);
        frame.replaceChildren(
            svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": name }, ...shapes)
        );
    });
}

/* Clears a canvas, and returns a context that draws in CSS pixels. */
function fitCanvas(canvas) {
    canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
    canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
    const context = canvas.getContext("2d");
    context.scale(devicePixelRatio, devicePixelRatio);
    return context;
}
