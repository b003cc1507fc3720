/* The page's data: one run, or the two that are compared. src/views/report.c writes a run.
 * A section draws each run in a panel of its own, and takes its scales from all of them. */
/* global LOOKS, KINDS, $, html, sum, largest */
/* exported PART, runs, placeOf, mostOf, eachRun, say, indexAt, eventAt */
"use strict";

/* ---- Events. src/views/timeline.h has the parts' numbers and the layout of an event. ---- */

const PART = { phases: -3, rank: -2, kernels: -1, cpe: 0, controller: 64, data: 65, row: 69, column: 77 };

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

/* Reads each record of 24 bytes in an element. `read` gets a function from a field's type and offset to its
 * value. */
function records(element, littleEndian, read) {
    const size = 24;
    const view = new DataView(
        Uint8Array.from(atob(element.textContent), (byte) => byte.charCodeAt(0)).buffer
    );
    const field = (at) => (type, offset) => view[`get${type}`](at + offset, littleEndian);
    return Array.from({ length: view.byteLength / size }, (_, i) => read(field(i * size)));
}

/* A label's `shares` are the looks that its events are drawn in. */
function dress(label, format) {
    const ending = /: (compute|DMA|register|network|launches)$/;
    if (format === 1 && ending.test(label.name)) label.sum_of = label.name.replace(ending, "");
    label.look = LOOKS[label.origin === "left-out" && !label.sum_of ? label.origin : label.category];
    if (label.look === LOOKS.dma && !label.sum_of && /^(load|store) /.test(label.name))
        label.look = LOOKS.memory;
    label.shares = [{ look: label.look, share: 1 }];
}

/* Of the CPEs' waiting for main memory, the share that is for their own loads and stores. A program's lines
 * have all of it; of recorded kernels there is only the log. */
function directShareOf({ result, timeline }) {
    const lines = (result.lines || []).filter(({ processor }) => processor === "cpe");
    const spans = timeline.tracks
        .filter(({ part }) => part >= PART.cpe && part < PART.controller)
        .flatMap(({ events }) => events);
    const logged = (look) =>
        sum(spans.map(({ label, start, end }) => (label.look === look ? end - start : 0)));
    const [direct, dma] = result.lines
        ? ["memory_cycles", "dma_cycles"].map((key) => sum(lines.map((line) => line[key])))
        : [LOOKS.memory, LOOKS.dma].map(logged);
    return direct / (direct + dma) || 0;
}

/* A result and a rank's track count both as DMA. This gives the run its time by TIMES, as `spent`. */
function separateDirect(run) {
    const direct = directShareOf(run);
    const { dma } = run.result.breakdown_s;
    run.spent = { ...run.result.breakdown_s, dma: (1 - direct) * dma, memory: direct * dma };
    if (direct === 0) return;
    const both = { ...LOOKS[direct > 0.5 ? "memory" : "dma"], name: "DMA, loads and stores" };
    for (const label of run.timeline.labels)
        if (label.sum_of && label.look === LOOKS.dma) label.look = direct === 1 ? LOOKS.memory : both;
}

/* A kernel, a fold or a gap comes as one event for each kind of time. These have no order, so they become
 * one. */
function joinSums(events) {
    const groups = [];
    const continues = ({ label: before }, { label }) =>
        label.sum_of &&
        label.sum_of === before.sum_of &&
        KINDS.indexOf(label.category) > KINDS.indexOf(before.category);
    events.forEach((event, i) => {
        if (i > 0 && continues(events[i - 1], event)) groups[groups.length - 1].push(event);
        else groups.push([event]);
    });
    return groups.map((group) => {
        const [{ start, label }, { end }] = [group[0], group[group.length - 1]];
        if (!label.sum_of) return group[0];
        const length = sum(group.map((event) => event.end - event.start));
        const shares = group.map((event) => ({
            look: event.label.look,
            share: (event.end - event.start) / length,
        }));
        return { start, end, cpe: -1, label: { ...label, name: label.sum_of, shares } };
    });
}

function readEvents(run, element) {
    const { timeline, format } = run;
    for (const label of timeline.labels) dress(label, format);
    for (const track of timeline.tracks) track.events = [];
    records(element, timeline.little_endian, (field) =>
        timeline.tracks[field("Uint16", 20)].events.push({
            start: field("Float64", 0),
            end: field("Float64", 8),
            label: timeline.labels[field("Uint32", 16)],
            cpe: field("Int16", 22),
        })
    );
    separateDirect(run);
    for (const track of timeline.tracks) {
        track.events.sort((a, b) => a.start - b.start);
        if (track.part === PART.rank) track.events = joinSums(track.events);
    }
}

/* ---- Runs ---- */

/* `tag` is A or B in a comparison. The sections put what others may call into `views`. */
function readRun(tag, file) {
    const part = (id) => $(tag ? `#${id}-${tag}` : `#${id}`);
    const run = { options: {}, ...JSON.parse(part("run").textContent), tag, file, views: {} };
    readEvents(run, part("events"));
    const ofBusiest = run.timeline.tracks.filter(({ rank }) => rank === run.timeline.rank);
    const tracks = new Map(ofBusiest.map((track) => [track.part, track]));
    run.eventsOf = (number) => tracks.get(number).events;
    if (run.axes)
        run.points = records(part("points"), run.timeline.little_endian, (field) => ({
            x: field("Float64", 0),
            y: field("Float64", 8),
            cluster: field("Float64", 16),
        }));
    return run;
}

const runs = $("#compared")
    ? JSON.parse($("#compared").textContent).names.map((file, i) => readRun("AB"[i], file))
    : [readRun("", "")];
/* The SW26010-Pro's exchanges are counted under the same key. */
const exchangesOf = ({ machine }) => (machine.generation >= 2 ? "RMA links" : LOOKS.register.name);
LOOKS.register.name = [...new Set(runs.map(exchangesOf))].join(" or ");

/* Of anything in a program's result that has a file and a line. */
const placeOf = ({ file, line }) => `${file}:${line}`;

/* For a scale that all runs share. What a run lacks counts as 0. */
const mostOf = (measure) => largest(runs.map((run) => measure(run) || 0));

/* Shows a section if it applies to any run, and calls `draw` with each such run and its panel. */
function eachRun(id, applies, draw) {
    const chosen = runs.filter(applies);
    $(`#${id}`).hidden = chosen.length === 0;
    const panels = chosen.map((run) =>
        html(
            "div",
            { class: "run", "data-run": run.tag },
            run.tag ? html("h3", {}, html("span", { class: "tag" }, run.tag), run.file) : "",
            html("p", { class: "lead" })
        )
    );
    $(`#${id} .runs`).append(...panels);
    chosen.forEach((run, i) => draw(run, panels[i]));
}

/* The sentence that a panel begins with. */
function say(panel, ...words) {
    panel.querySelector(".lead").replaceChildren(...words);
}
