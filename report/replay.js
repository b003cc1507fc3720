/* One launch of a kernel, replayed on a drawing of the mesh. It is cut into moments, in which no CPE changes
 * what it does. A position runs through them from 0 to 1, and skips what was folded. */
/* global result, timeline, PART, LOOKS, $, html, svg, say, count, plural, seconds, bytes, percent, sum,
   indexAt, eventAt, fitCanvas */
/* exported replay */
"use strict";

const replay = { launch: undefined, moments: [], position: 0, time: 0, playing: false };

const eventsOf = (part) => timeline.tracks.find((track) => track.part === part).events;
const numbers = (length) => Array.from({ length }, (_, i) => i);
const cpeEvents = numbers(64).map(eventsOf);
const categoryOf = (event) => (event ? event.label.category : "idle");

/* ---- A launch ---- */

/* If the log was cut short, the replay stops once a quarter of the CPEs have run out of it. */
function studyLaunch({ start, end, label }) {
    const lists = cpeEvents.map((events) => events.filter((event) => event.end > start && event.start < end));
    const cutOf = (events) => events.find((event) => categoryOf(event) === "left-out") || { start: end };
    const stop = lists.map((events) => cutOf(events).start).sort((a, b) => a - b)[16];
    const events = lists.flat().filter((event) => event.start < stop && categoryOf(event) !== "left-out");
    events.sort((a, b) => a.end - b.end);

    const blur = Math.max(1e-12, 1e-14 * end);
    const moments = [];
    for (const event of events) {
        const from = moments.length ? moments[moments.length - 1].to : start;
        const to = Math.min(event.end, stop);
        if (to > from + blur || moments.length === 0) moments.push({ from, to, steps: 0, folded: false });
        moments[moments.length - 1].steps++;
        if (categoryOf(event) === "folded") moments[moments.length - 1].folded = true;
    }
    moments.forEach((moment, i) => (moment.afterFold = i > 0 && moments[i - 1].folded));
    const simulated = moments.filter((moment) => !moment.folded);
    return {
        name: label.name, start, end, stop,
        moments: simulated.length ? simulated : [{ from: start, to: end, steps: 1 }],
    };
}

/* Gives each moment its positions: by its time, or by the steps that end with it. */
function pace({ moments }, byTime) {
    const weightOf = (moment) => (byTime ? moment.to - moment.from : moment.steps);
    const whole = sum(moments.map(weightOf));
    let end = 0;
    return moments.map((moment) => ({ ...moment, start: end, end: (end += weightOf(moment) / whole) }));
}

/* Never at a moment's very edge, where rounding would decide what is shown. */
function timeAt(position) {
    const { start, end, from, to } = replay.moments[indexAt(replay.moments, position)];
    return from + (to - from) * Math.min(Math.max((position - start) / (end - start) || 0, 0.01), 0.99);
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
    const largestFirst = [...groups].sort((a, b) => b[1].length - a[1].length);
    $("#doing").replaceChildren(...largestFirst.map(([name, all]) => {
        const look = LOOKS[categoryOf(all[0])];
        const size = Math.max(...all.map((event) => (event ? event.label.bytes : 0)));
        return html("li", {},
            html("span", { class: "swatch", style: `background: ${look.fill}; color: ${look.ink}` },
                signOf(all[0])),
            html("b", {}, plural(all.length, "CPE")),
            `: ${look === LOOKS.compute ? `compute (${name})` : name}${size ? `, ${bytes(size)}` : ""}`);
    }));
}

function showPosition(position) {
    const { launch } = replay;
    replay.position = Math.min(Math.max(position, 0), 1);
    const time = (replay.time = timeAt(replay.position));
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
    $("#slider").value = replay.position * $("#slider").max;
}

/* ---- The strip above the slider ---- */

const STACKED = ["compute", "register", "dma", "wait", "left-out"];

function censusAt(position) {
    const time = timeAt(position);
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
        censusAt(x / width).forEach((cpes, i) => {
            context.fillStyle = LOOKS[STACKED[i]].pattern;
            context.fillRect(margin + x, (y -= cpes * unit), 1, cpes * unit);
        });
    }
    context.fillStyle = "#000";
    for (const { start } of replay.moments.filter((moment) => moment.afterFold))
        context.fill(new Path2D(`M${margin + start * width} ${roof}l-6-11h12z`));
}

/* ---- The controls ---- */

/* The page opens where the CPEs do most of what takes the run's time, and differ. */
function mostTelling() {
    const score = (position) =>
        sum(censusAt(position).map((cpes, i) => Math.sqrt(cpes * (result.breakdown_s[STACKED[i]] || 0))));
    const trials = numbers(100).map((i) => ({ at: i / 100, score: score(i / 100) }));
    return trials.reduce((a, b) => (b.score > a.score ? b : a)).at;
}

function choosePace() {
    replay.moments = pace(replay.launch, $("#pace").value === "time");
    drawCensus();
    showPosition(mostTelling());
}

function chooseLaunch(event) {
    const { name, start, end, stop, moments } = (replay.launch = studyLaunch(event));
    const [part, whole] = [sum(moments.map(({ from, to }) => to - from)), end - start];
    const rest = `the rest is ${stop < end ? "folded or left out" : "folded"}`;
    say("replay", `Kernel \u201c${name}\u201d takes ${seconds(whole)} on CG ${count(timeline.rank)}. ` +
        (part < 0.999 * whole
            ? `Here are ${seconds(part)} of it (${percent(part, whole)}); ${rest}.`
            : "Here is all of it."));
    choosePace();
}

function setPlaying(playing) {
    replay.playing = playing;
    $("#play").textContent = playing ? "Pause" : "Play";
    cancelAnimationFrame(replay.frame);
    if (!playing) return;
    if (replay.position >= 1) showPosition(0);
    /* At normal speed a CPE's average step is on show for 0.6 s. */
    const playTime = Math.max((600 * sum(replay.moments.map(({ steps }) => steps))) / 64, 8000);
    let before;
    replay.frame = requestAnimationFrame(function advance(now) {
        showPosition(replay.position + ($("#speed").value * (now - (before || now))) / playTime);
        before = now;
        if (replay.position < 1) replay.frame = requestAnimationFrame(advance);
        else setPlaying(false);
    });
}

function stepBy(direction) {
    const next = replay.moments[indexAt(replay.moments, replay.position) + direction];
    setPlaying(false);
    if (next) showPosition((next.start + next.end) / 2);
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
    $("#slider").oninput = ({ target }) => showPosition(target.value / target.max);
    $("#pace").onchange = choosePace;
    $("#play").onclick = () => setPlaying(!replay.playing);
    $("#step").onclick = () => stepBy(1);
    $("#back").onclick = () => stepBy(-1);
    addEventListener("resize", drawCensus);
    drawMesh();
    $("#launch").onchange();
}

startReplay();
