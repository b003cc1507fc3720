/* One launch of a kernel, replayed on a drawing of the mesh. A position counts the simulated seconds that
 * were not folded. */
/* global timeline, PART, LOOKS, $, html, svg, say, count, plural, seconds, bytes, percent, sum, indexAt,
   eventAt, fitCanvas */
/* exported replay */
"use strict";

const replay = { launch: undefined, position: 0, time: 0, playing: false };

const eventsOf = (part) => timeline.tracks.find((track) => track.part === part).events;
const numbers = (length) => Array.from({ length }, (_, i) => i);
const cpeEvents = numbers(64).map(eventsOf);
const categoryOf = (event) => (event ? event.label.category : "idle");

/* ---- A launch ---- */

function studyLaunch({ start, end, label }) {
    const lists = cpeEvents.map((events) => events.filter((event) => event.end > start && event.start < end));
    const cuts = lists.map((events) => (events.find((event) => categoryOf(event) === "left-out") || {}).start);
    const stop = cuts.map((cut) => (cut > start ? cut : end)).sort((a, b) => a - b)[16];
    const folds = lists
        .map((events) => events.filter((event) => categoryOf(event) === "folded" && event.start < stop))
        .reduce((a, b) => (b.length > a.length ? b : a));

    const stretches = [];
    let [from, length] = [start, 0];
    for (const fold of [...folds, { start: stop, end: stop }]) {
        stretches.push({ start: length, from });
        length += Math.max(fold.start - from, 0);
        from = fold.end;
    }
    const steps = lists.flat().filter((event) => event.start < stop && event.label.origin === "simulated");
    return { name: label.name, start, end, stop, stretches, length, steps };
}

function timeAt({ stretches, length }, position) {
    /* A hair past an edge, so that rounding cannot land in the event before it, and short of the end. */
    const inside = Math.min(position + 1e-6 * length, (1 - 1e-6) * length);
    const stretch = stretches[indexAt(stretches, inside)];
    return stretch.from + inside - stretch.start;
}

function positionAt({ stretches }, time) {
    const stretch = stretches.filter(({ from }) => from <= time).pop() || stretches[0];
    return stretch.start + time - stretch.from;
}

/* ---- The mesh ---- */

const centreOf = (cpe) => [170 + 60 * (cpe % 8), 62 + 64 * (cpe >> 3)];
const mesh = { buses: [], cpes: [] };

function drawMesh() {
    const bus = (part, path) => mesh.buses.push({ part, element: svg("path", { d: path, class: "bus" }) });
    for (const i of numbers(8)) {
        bus(PART.row + i, `M130 ${centreOf(8 * i)[1]}H632`);
        bus(PART.column + i, `M${centreOf(i)[0]} 28V548`);
    }
    for (const i of numbers(4)) bus(PART.data + i, `M64 ${94 + 128 * i}H108m0-32v64`);
    mesh.memory = svg("rect", { x: 4, y: 36, width: 60, height: 500, rx: 8, class: "box" });
    mesh.serving = svg("text", { transform: "translate(41 286) rotate(-90)", class: "middle strong" });
    mesh.cpes = numbers(64).map((cpe) => svg("g", { transform: `translate(${centreOf(cpe)})`, class: "cpe" },
        svg("rect", { x: -22, y: -22, width: 44, height: 44, rx: 6 }),
        svg("text", { y: 9, class: "middle" })));
    $("#mesh").append(...mesh.buses.map(({ element }) => element), mesh.memory, mesh.serving, ...mesh.cpes,
        svg("text", { x: 20, y: 20 }, "data buses"),
        svg("text", { x: 380, y: 20, class: "middle" }, "CPEs, on row and column buses"));
}

function signOf(event) {
    return event && event.label.name.startsWith("put ") ? "\u2191" : LOOKS[categoryOf(event)].sign;
}

/* A register message is on its bus for a few cycles only, so the bus stays thick until the exchange ends. */
function isBusy(part, time) {
    const events = eventsOf(part);
    const last = events[indexAt(events, time)];
    if (!last || last.cpe < 0) return false;
    const exchange = part >= PART.row ? eventAt(cpeEvents[last.cpe], time) : undefined;
    return time < last.end || (categoryOf(exchange) === "register" && last.end > exchange.start);
}

function listDoings(events) {
    const groups = new Map();
    for (const event of events) {
        const name = event ? event.label.name : LOOKS.idle.name;
        groups.set(name, [...(groups.get(name) || []), event]);
    }
    $("#doing").replaceChildren(...[...groups].sort((a, b) => b[1].length - a[1].length).map(([name, all]) => {
        const look = LOOKS[categoryOf(all[0])];
        const size = Math.max(...all.map((event) => (event ? event.label.bytes : 0)));
        return html("li", {},
            html("span", { class: "swatch", style: `background: ${look.fill}; color: ${look.ink}` },
                signOf(all[0])),
            html("b", {}, plural(all.length, "CPE")),
            `: ${look === LOOKS.compute ? "compute " : ""}${name}${size ? `, ${bytes(size)}` : ""}`);
    }));
}

function showPosition(position) {
    const { launch } = replay;
    replay.position = Math.min(Math.max(position, 0), launch.length);
    const time = (replay.time = timeAt(launch, replay.position));
    const events = cpeEvents.map((own) => eventAt(own, time));
    const served = (eventAt(eventsOf(PART.controller), time) || { cpe: -1 }).cpe;
    events.forEach((event, cpe) => {
        const [box, sign] = mesh.cpes[cpe].children;
        box.setAttribute("fill", LOOKS[categoryOf(event)].fill);
        sign.style.fill = LOOKS[categoryOf(event)].ink;
        sign.textContent = signOf(event);
        mesh.cpes[cpe].classList.toggle("served", cpe === served);
    });
    for (const { part, element } of mesh.buses) element.classList.toggle("busy", isBusy(part, time));
    mesh.memory.style.fill = served < 0 ? "" : LOOKS.dma.fill;
    mesh.serving.textContent = `memory controller: ${served < 0 ? "idle" : `serving CPE ${served}`}`;
    listDoings(events);
    $("#clock").textContent = `${seconds(time - launch.start)} of ${seconds(launch.end - launch.start)}`;
    $("#slider").value = (replay.position / launch.length) * $("#slider").max;
}

/* ---- The strip above the slider ---- */

const STACKED = ["compute", "register", "dma", "wait", "left-out"];

function censusAt(launch, fraction) {
    const time = timeAt(launch, fraction * launch.length);
    const categories = cpeEvents.map((events) => categoryOf(eventAt(events, time)));
    return STACKED.map((category) => categories.filter((own) => own === category).length);
}

function drawCensus() {
    const canvas = $("#census");
    const context = fitCanvas(canvas);
    const [margin, roof] = [8, 12]; /* the margin is half of the slider's knob */
    const width = canvas.clientWidth - 2 * margin;
    const unit = (canvas.clientHeight - roof) / 64;
    for (let x = 0; x < width; x++) {
        let y = canvas.clientHeight;
        censusAt(replay.launch, x / width).forEach((cpes, i) => {
            context.fillStyle = LOOKS[STACKED[i]].pattern;
            context.fillRect(margin + x, (y -= cpes * unit), 1, cpes * unit);
        });
    }
    context.fillStyle = "#000";
    for (const { start } of replay.launch.stretches.slice(1))
        context.fill(new Path2D(`M${margin + (start / replay.launch.length) * width} ${roof}l-6-11h12z`));
}

/* ---- The controls ---- */

/* The page opens on the moment when the CPEs differ most. */
function liveliest(launch) {
    const variety = (fraction) => sum(censusAt(launch, fraction).slice(0, 3).map(Math.sqrt));
    const moments = numbers(100).map((i) => ({ at: i / 100, score: variety(i / 100) }));
    return moments.reduce((a, b) => (b.score > a.score ? b : a)).at * launch.length;
}

function chooseLaunch(event) {
    const launch = (replay.launch = studyLaunch(event));
    const whole = launch.end - launch.start;
    const rest = launch.stop < launch.end ? "folded or left out" : "folded";
    say("replay", `Kernel \u201c${launch.name}\u201d takes ${seconds(whole)} on CG ${count(timeline.rank)}. ` +
        (launch.length < 0.999 * whole
            ? `Here are ${seconds(launch.length)} of it (${percent(launch.length, whole)}); the rest is ${rest}.`
            : "Here is all of it."));
    drawCensus();
    showPosition(liveliest(launch));
}

function setPlaying(playing) {
    replay.playing = playing;
    $("#play").textContent = playing ? "Pause" : "Play";
    cancelAnimationFrame(replay.frame);
    if (!playing) return;
    if (replay.position >= replay.launch.length) showPosition(0);
    let before;
    replay.frame = requestAnimationFrame(function advance(now) {
        /* At normal speed a CPE's average step is on show for 0.6 s. */
        const { length, steps } = replay.launch;
        const playTime = Math.max((600 * steps.length) / 64, 8000) / $("#speed").value;
        showPosition(replay.position + (length * (now - (before || now))) / playTime);
        before = now;
        if (replay.position < length) replay.frame = requestAnimationFrame(advance);
        else setPlaying(false);
    });
}

function stepBy(direction) {
    const { launch, position } = replay;
    const distances = launch.steps.map((event) => direction * (positionAt(launch, event.start) - position));
    const nearest = distances.reduce((a, b) => (b > 1e-7 * launch.length && b < a ? b : a), Infinity);
    setPlaying(false);
    showPosition(position + direction * nearest);
}

function startReplay() {
    const launches = eventsOf(PART.kernels).filter((event) => event.label.origin === "simulated");
    if (launches.length === 0) {
        say("replay", "No kernel of the busiest CG was logged: its MPE did the work, or the log was full.");
        for (const part of ["#replay .pair", "#replay .note", "#zoom-replay"]) $(part).hidden = true;
        return;
    }
    const lengths = launches.map(({ start, end }) => end - start);
    $("#launch").append(...launches.map(({ label, start }, i) =>
        html("option", {}, `${label.name}: ${seconds(lengths[i])}, at ${seconds(start)}`)));
    $("#launch").selectedIndex = lengths.findIndex((length) => length > 0.999 * Math.max(...lengths));
    $("#launch").onchange = () => chooseLaunch(launches[$("#launch").selectedIndex]);
    $("#slider").oninput = ({ target }) => showPosition((target.value / target.max) * replay.launch.length);
    $("#play").onclick = () => setPlaying(!replay.playing);
    $("#step").onclick = () => stepBy(1);
    $("#back").onclick = () => stepBy(-1);
    addEventListener("resize", drawCensus);
    drawMesh();
    $("#launch").onchange();
}

startReplay();
