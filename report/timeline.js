/* All tracks against time, on a canvas that zooms and moves. */
/* global result, timeline, replay, PART, KINDS, LOOKS, $, html, seconds, bytes, swatch, indexAt, eventAt,
   fitCanvas, ticks */
"use strict";

const tracksCanvas = $("#tracks");
const runLength = result.time.total_s || 1e-9;
const shown = { from: 0, length: runLength };
const [GUTTER, AXIS] = [170, 28];

/* ---- Rows ---- */

/* The many CPEs and buses are thin, and named by groups. */
function layOutRows() {
    const between = (first, end) => timeline.tracks.filter(({ part }) => part >= first && part < end);
    const groups = [
        [between(PART.phases, PART.kernels), 20],
        [between(PART.kernels, PART.cpe), 20],
        [between(PART.controller, PART.data), 20, "memory"],
        [between(PART.data, PART.row), 5, "data buses"],
        [between(PART.row, PART.column), 3, "row buses"],
        [between(PART.column, Infinity), 3, "column buses"],
    ];
    for (let cpe = 0; cpe < 64; cpe += 16)
        groups.push([between(cpe, cpe + 16), 5, `CPEs ${cpe}\u2013${cpe + 15}`]);

    const laid = [];
    let y = AXIS;
    for (const [tracks, height, title] of groups) {
        tracks.forEach((track, i) => {
            const busiest = track.part === PART.rank && track.rank === timeline.rank;
            const name = track.part === PART.kernels ? `CG ${track.rank}: kernels` : track.name;
            const own = busiest ? `${name}, busiest` : name;
            laid.push({ track, y: y + i * height, height, title: title ? (i === 0 ? title : "") : own });
        });
        y += tracks.length * height + (tracks[0].part === PART.phases ? 14 : 3);
    }
    tracksCanvas.style.height = `${y}px`;
    return laid;
}

const rows = layOutRows();
const plotWidth = () => tracksCanvas.clientWidth - GUTTER;
const xOf = (time, width) => GUTTER + ((time - shown.from) / shown.length) * width;
const timeOf = (x) => shown.from + ((x - GUTTER) / plotWidth()) * shown.length;

/* ---- Drawing ---- */

function drawName(context, name, x, y, room) {
    const width = context.measureText(name).width;
    if (width + 12 > room) return;
    context.fillStyle = "#fff";
    context.fillRect(x + 3, y + 1, width + 6, 16);
    context.fillStyle = "#000";
    context.fillText(name, x + 6, y + 10);
}

function drawRow(context, { track: { events }, y, height }, width) {
    const thickness = height > 10 ? height - 2 : height;
    let drawn = GUTTER;
    for (let i = Math.max(indexAt(events, shown.from), 0); i < events.length; i++) {
        const { start, end, label } = events[i];
        if (start > shown.from + shown.length) break;
        const left = Math.max(Math.round(xOf(start, width)), drawn);
        const right = Math.min(Math.round(xOf(end, width)), GUTTER + width);
        if (right <= left) continue;
        const look = LOOKS[label.origin === "left-out" ? label.origin : label.category];
        const seam = right - left > 6 ? 1 : 0;
        context.fillStyle = look.pattern;
        context.fillRect(left, y, right - left - seam, thickness);
        if (height > 10 && right - left > 30) drawName(context, label.name, left, y, right - left);
        drawn = right;
    }
}

/* Deep in a long run, the ticks count from the window's start, which the caption gives. */
function drawAxis(context, width) {
    const origin = shown.from > 20 * shown.length ? shown.from : 0;
    const from = shown.from - origin;
    for (const tick of ticks(from, from + shown.length, Math.max(Math.floor(width / 130), 1))) {
        const x = xOf(origin + tick, width);
        context.fillRect(x, 4, 1, AXIS - 6);
        context.fillText(`${origin ? "+" : ""}${seconds(tick)}`, x + 5, 14);
    }
    $("#window").textContent = `${seconds(shown.length)}, from ${seconds(shown.from)}`;
}

function drawTracks() {
    const context = fitCanvas(tracksCanvas);
    const width = plotWidth();
    context.textBaseline = "middle";
    context.font = "17px system-ui, sans-serif";
    drawAxis(context, width);
    for (const row of rows) context.fillText(row.title, 0, row.y + 10, GUTTER - 8);
    context.font = "15px system-ui, sans-serif";
    /* A launch that is left out covers the whole mesh, which would otherwise look idle. */
    const kernels = rows.find(({ track }) => track.part === PART.kernels);
    const events = kernels.track.events.filter(({ label }) => label.origin === "left-out");
    drawRow(context, { track: { events }, y: kernels.y, height: tracksCanvas.clientHeight }, width);
    for (const row of rows) drawRow(context, row, width);
}

/* ---- Zooming ---- */

function show(from, length) {
    shown.length = Math.min(Math.max(length, 1e-8, 1e-12 * runLength), runLength);
    shown.from = Math.min(Math.max(from, 0), runLength - shown.length);
    drawTracks();
}

function zoom(factor, fixed = shown.from + shown.length / 2) {
    show(fixed - (fixed - shown.from) * factor, shown.length * factor);
}

/* Up to five steps of a CPE on either side, with no fold among them. */
function showReplay() {
    const { moments } = replay;
    let [first, last] = Array(2).fill(indexAt(moments, replay.position));
    for (let steps = 0; steps < 5 * 64 && first > 0 && !moments[first].afterFold; first--)
        steps += moments[first].steps;
    for (let steps = 0; steps < 5 * 64 && last + 1 < moments.length && !moments[last + 1].afterFold; last++)
        steps += moments[last].steps;
    show(moments[first].from, moments[last].to - moments[first].from);
}

function describePoint({ offsetX, offsetY }) {
    const row = rows.find(({ y, height }) => offsetY >= y && offsetY < y + height);
    const event = row && offsetX >= GUTTER && eventAt(row.track.events, timeOf(offsetX));
    if (!event) return;
    const { label, start, end, cpe } = event;
    $("#pointed").replaceChildren(html("b", {}, `${row.track.name}: ${label.name}`),
        `${label.bytes ? `, ${bytes(label.bytes)}` : ""}${cpe >= 0 ? `, for CPE ${cpe}` : ""}`,
        `; ${seconds(end - start)}, from ${seconds(start)}`);
}

function startTimeline() {
    const move = (share) => show(shown.from + share * shown.length, shown.length);
    const keys = new Map([["+", () => zoom(0.5)], ["-", () => zoom(2)],
        ["ArrowLeft", () => move(-0.2)], ["ArrowRight", () => move(0.2)]]);
    $("#zoom-in").onclick = () => zoom(1 / 3);
    $("#zoom-out").onclick = () => zoom(3);
    $("#zoom-all").onclick = () => show(0, runLength);
    $("#zoom-replay").onclick = showReplay;
    tracksCanvas.ondblclick = ({ offsetX }) => zoom(1 / 4, timeOf(offsetX));
    tracksCanvas.onkeydown = ({ key }) => void (keys.has(key) && keys.get(key)());
    tracksCanvas.onpointermove = (event) =>
        event.buttons ? move(-event.movementX / plotWidth()) : describePoint(event);
    tracksCanvas.addEventListener("wheel", (event) => {
        if (!event.ctrlKey) return;
        event.preventDefault();
        zoom(event.deltaY > 0 ? 1.4 : 1 / 1.4, timeOf(event.offsetX));
    }, { passive: false });
    addEventListener("resize", drawTracks);

    $("#timeline .legend").append(...[...KINDS, "wait", "folded", "left-out"]
        .map((category) => html("span", {}, swatch(LOOKS[category]), LOOKS[category].name)));
    $("#left-out").textContent = timeline.notes.join(" ");
    drawTracks();
}

startTimeline();
