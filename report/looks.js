/* The look of each kind of time, and the bars that are drawn in those looks. Each look has its own hue,
 * lightness and texture, so that nothing rests on colour alone. */
/* global html, table, sum, percent */
/* exported KINDS, TIMES, LOOKS, TILE, swatch, legend, bar, stack, meter, meters, partsByKind */
"use strict";

/* The keys of a result's breakdown_s. */
const KINDS = ["compute", "dma", "register", "network", "other"];
/* The kinds of time that the page tells apart: a CPE's own loads and stores of main memory are no DMA. */
const TIMES = ["compute", "dma", "memory", "register", "network", "other"];

/* A texture says which pixels of a tile have the colour `hatch`. */
const TILE = 12;
const rising = (x, y) => (x + y) % TILE < 2;
const falling = (x, y) => (x + TILE - y) % TILE < 2;
const dashes = (x, y) => y % 6 === 2 && (x + y + 3) % TILE < 4;
const upright = (x) => x % 6 === 3;
const level = (x, y) => y % 4 === 1;
const chevrons = (x, y) => Math.abs(y - 5) < 4 && [7, 8].includes(x + Math.abs(y - 5));
const dots = (x, y) => x % 6 < 2 && y % 6 === 2;
const plain = () => false;

/* In the order in which they are stacked. `ink` is for text on top. */
const LOOKS = {
    compute: { name: "compute", fill: "#00599c", ink: "#fff" },
    dma: { name: "DMA", fill: "#f9bb3d", hatch: "#9c6500", texture: rising },
    register: { name: "register buses", fill: "#2fb28a", hatch: "#e4fff6", texture: dashes },
    network: { name: "MPI", fill: "#e3a3c7", hatch: "#7d2456", texture: falling },
    other: { name: "launches", fill: "#555555", ink: "#fff", hatch: "#dddddd", texture: upright },
    memory: { name: "loads and stores", fill: "#d55e00", hatch: "#ffd9bd", texture: level },
    wait: { name: "waiting for others", fill: "#c3c9cf" },
    folded: { name: "folded", fill: "#e9f1f8", hatch: "#86a5bf", texture: chevrons },
    "left-out": { name: "left out", fill: "#eadfce", hatch: "#77706a", texture: dots },
    kernel: { name: "kernel", fill: "#bcdcf5" },
    phase: { name: "phase", fill: "#ddd6f0" },
    idle: { name: "idle", fill: "#ffffff" },
};

/* A pixel as the four bytes of an ImageData, read as one number. */
function pixelOf(colour) {
    const channels = [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
    return new Uint32Array(Uint8Array.from([...channels, 255]).buffer)[0];
}

Object.values(LOOKS).forEach((look, index) => {
    const { fill, hatch = fill, texture = plain, ink = "#000" } = look;
    const pixels = Uint32Array.from({ length: TILE * TILE }, (_, i) =>
        pixelOf(texture(i % TILE, Math.floor(i / TILE)) ? hatch : fill)
    );
    const tile = html("canvas", { width: TILE, height: TILE });
    tile.getContext("2d").putImageData(new ImageData(new Uint8ClampedArray(pixels.buffer), TILE), 0, 0);
    Object.assign(look, { index, ink, pixels, paint: `background: url(${tile.toDataURL()}) ${fill}` });
});

/* ---- Bars. A part is {name, value, look}. ---- */

const swatch = (look) => html("span", { class: "swatch", style: look.paint });
const legend = (looks) => looks.map((look) => html("span", {}, swatch(look), look.name));

/* Of an object with some of the keys in TIMES. */
const partsByKind = (amounts) =>
    TIMES.filter((kind) => kind in amounts).map((kind) => ({
        name: LOOKS[kind].name,
        value: amounts[kind],
        look: LOOKS[kind],
    }));

/* The parts side by side. The bar would fill its room if they added up to `scale`. */
function bar(parts, scale) {
    const piece = ({ value, look }) =>
        html("span", { style: `width: ${(100 * value) / scale}%; ${look.paint}` });
    return html("span", { class: "bar" }, ...parts.filter(({ value }) => value > 0).map(piece));
}

/* A large bar, and a legend with each part's share. */
function stack(parts, scale) {
    const whole = sum(parts.map((part) => part.value));
    const key = ({ name, value, look }) =>
        html("span", {}, swatch(look), `${name} `, html("b", {}, percent(value, whole)));
    return [
        html("div", { class: "stack" }, bar(parts, scale)),
        html("p", { class: "legend" }, ...parts.filter(({ value }) => value > 0).map(key)),
    ];
}

/* A table of the parts, with their shares of `whole`, and a bar for each that would be full at `scale`. */
function meter(parts, format, whole, scale) {
    const rows = parts.map((part) => [
        part.name,
        format(part.value),
        percent(part.value, whole),
        bar([part], scale),
    ]);
    return html("div", { class: "meters" }, table([], rows));
}

const meters = (title, parts, format, scale) =>
    html("div", {}, html("h3", {}, title), meter(parts, format, sum(parts.map((part) => part.value)), scale));
