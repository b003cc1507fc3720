/* The rows of a timeline: what each holds, where it lies, and the marks that are drawn over its colours. */
/* global PART, LOOKS, TILE, html, numbers, indexAt, fitCanvas, typeScale */
/* exported rowsOf, placeRows, detailOf, drawMarks */
"use strict";

/* ---- Rows ---- */

const byStart = (a, b) => a.start - b.start;

/* Where nothing is known of the mesh, which would otherwise look idle: the busiest rank's folded rounds, what
 * its log lacks, and the launches that are not shown. */
function unknownOf(run) {
    const launches = run.eventsOf(PART.kernels);
    const cover = (start, end, { name, origin }) => ({
        start,
        end,
        cpe: -1,
        label: { name, origin, look: LOOKS[origin], shares: [{ look: LOOKS[origin], share: 1 }] },
    });
    const gaps = run
        .eventsOf(PART.rank)
        .filter(({ label }) => label.origin !== "simulated")
        .map(({ start, end, label }) => {
            const lastLogged = launches[indexAt(launches, start + 0.001 * (end - start))];
            return cover(Math.max(start, lastLogged ? lastLogged.end : 0), end, label);
        })
        .filter(({ start, end }) => end > start);
    const unshown = launches
        .filter(({ label }) => label.origin === "left-out")
        .map(({ start, end, label }) => cover(start, end, { ...label, name: `${label.name}, left out` }));
    return { gaps, unshown };
}

/* The stretches in which the CPEs' steps were simulated and logged. */
function detailOf(run) {
    const label = { name: "every step is shown", shares: [{ look: LOOKS.idle, share: 1 }] };
    const steps = numbers(64)
        .flatMap(run.eventsOf)
        .filter((event) => event.label.origin === "simulated");
    const stretches = [];
    for (const { start, end } of steps.sort(byStart)) {
        const last = stretches[stretches.length - 1];
        if (last && start <= last.end * (1 + 1e-12) + 1e-12) last.end = Math.max(last.end, end);
        else stretches.push({ start, end, cpe: -1, label });
    }
    return stretches;
}

/* Rows are {name, title, events, size, gap}. The many CPEs and buses are thin, and titled by groups. */
function rowsOf(run, detail) {
    const { gaps, unshown } = unknownOf(run);
    const between = (first, end) => run.timeline.tracks.filter(({ part }) => part >= first && part < end);
    const covered = (tracks, covers) =>
        tracks.map((track) => ({ ...track, events: [...track.events, ...covers].sort(byStart) }));
    const ofMesh = (first, end) => covered(between(first, end), [...gaps, ...unshown]);
    const groups = [
        {
            tracks: between(PART.phases, PART.rank).filter(({ events }) => events.length > 0),
            height: 18,
            gap: 2,
        },
        { tracks: between(PART.rank, PART.kernels), height: 18, gap: 2 },
        { tracks: [{ name: "detail", events: detail }], height: 18, gap: 2 },
        { tracks: covered(between(PART.kernels, PART.cpe), gaps), height: 18, gap: 2 },
        { tracks: ofMesh(PART.controller, PART.data), height: 18, title: "controller" },
        { tracks: ofMesh(PART.data, PART.row), height: 4, title: "data buses" },
        { tracks: ofMesh(PART.row, PART.column), height: 3, title: "row buses" },
        { tracks: ofMesh(PART.column, Infinity), height: 3, title: "column buses" },
        ...[0, 16, 32, 48].map((cpe) => ({
            tracks: ofMesh(cpe, cpe + 16),
            height: 4,
            title: `CPEs ${cpe}\u2013${cpe + 15}`,
        })),
    ];
    return groups.flatMap(({ tracks, height, gap, title }) =>
        tracks.map((track, i) => ({
            ...track,
            size: height,
            gap: gap || (i + 1 === tracks.length ? 3 : 0),
            isBusiest: track.part === PART.rank && track.rank === run.timeline.rank,
            title: title ? (i === 0 ? title : "") : track.name,
        }))
    );
}

/* Gives each row its `y` and `height`, in whole pixels that grow with the type. Returns the height of all. */
function placeRows(rows) {
    const scale = typeScale();
    let y = 0;
    for (const row of rows) {
        Object.assign(row, { y, height: Math.round(row.size * scale) });
        y += row.height + Math.round(row.gap * scale);
    }
    return y;
}

/* ---- Marks. They have a canvas of their own, so the colours beneath keep their true shares. ---- */

/* The texture of a look alone, for a sum on a rank's track that was folded or left out. */
function veilOf(look) {
    const tile = html("canvas", { width: TILE, height: TILE });
    const context = tile.getContext("2d");
    context.fillStyle = "#fff";
    for (const y of numbers(TILE))
        for (const x of numbers(TILE)) if (look.texture(x, y)) context.fillRect(x, y, 1, 1);
    return context.createPattern(tile, "repeat");
}

const VEILS = { folded: veilOf(LOOKS.folded), "left-out": veilOf(LOOKS["left-out"]) };

function markSpan(context, { label }, { y, height }, left, right) {
    if (label.sum_of && label.origin !== "simulated") {
        context.fillStyle = VEILS[label.origin];
        context.fillRect(left, y, right - left, height);
    }
    context.fillStyle = "#fff";
    if (right - left > 8) context.fillRect(Math.round(right) - 1, y, 1, height);
    const hasRoom = height > 10 * typeScale() && right - left > 30;
    const width = hasRoom ? context.measureText(label.name).width : Infinity;
    if (width + 24 > right - left) return;
    context.fillRect(left + 3, y + 1, width + 6, height - 2);
    context.fillStyle = "#000";
    context.fillText(label.name, left + 6, y + height / 2 + 1);
}

/* However short it is, a stretch gets a sign that can be seen and hit. */
function markDetail(context, event, { y, height }, left, right) {
    context.fillStyle = "#16202a";
    if (right - left >= 10) context.fillRect(left, y + height - 7, right - left, 6);
    else context.fill(new Path2D(`M${(left + right) / 2} ${y + height}l-5-11h10z`));
}

function drawMarks(canvas, rows, { from, length }) {
    const context = fitCanvas(canvas);
    const width = canvas.clientWidth;
    const xOf = (time) => Math.min(Math.max(((time - from) / length) * width, 0), width);
    context.textBaseline = "middle";
    context.font = `${13 * typeScale()}px system-ui, sans-serif`;
    for (const row of rows) {
        const { events } = row;
        const mark = row.name === "detail" ? markDetail : markSpan;
        for (
            let i = Math.max(indexAt(events, from), 0);
            i < events.length && events[i].start < from + length;
            i++
        )
            if (events[i].end > from) mark(context, events[i], row, xOf(events[i].start), xOf(events[i].end));
    }
}
