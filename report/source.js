/* A compiled program's source, with each line's cycles, DMA and waiting, and with the hints and the findings
 * of --check at their lines. A line leads to the mesh, the timeline and the pipes, and they lead to it. */
/* global PART, LOOKS, mostOf, eachRun, say, html, button, numbers, amount, plural, bytes, percent, sum,
   largest, bestOf, visible, bar, legend, linesOf, placeOf, readout */
/* exported showSources */
"use strict";

const NEAR_LINES = 6; /* on either side of a line that counts */
const LEAST_HIDDEN = 12; /* a shorter run of other lines is shown */
const LEAST_SHARE = 0.001; /* of a processor's cycles, for a line of a long file to count */
const SHORT_FILE = 200; /* lines; all of it is shown */

/* A key of an entry in the result's `lines`, its look, and its words after a number of cycles. */
const COSTS = [
    ["compute_cycles", LOOKS.compute, "of instructions"],
    ["memory_cycles", LOOKS.memory, "waiting for main memory"],
    ["dma_cycles", LOOKS.dma, "waiting for DMA"],
    ["register_cycles", LOOKS.register, "waiting for other CPEs"],
    ["join_cycles", LOOKS.wait, "waiting for the CPEs"],
    ["mpi_cycles", LOOKS.network, "in MPI"],
    ["thread_cycles", LOOKS.wait, "waiting for other threads"],
];

/* ---- The figures of a line. The result sums them over all processors. ---- */

const copiesOf = ({ result }, processor) => result.cgs * (processor === "cpe" ? 64 : 1);
const cyclesOf = (run, entry) => entry.cycles / copiesOf(run, entry.processor);
const entriesOf = ({ result }, processor) =>
    (result.lines || []).filter((entry) => entry.processor === processor);

/* For "cpe" and "mpe": the cycles of all lines, and those that fill a bar on any run's page. */
function scalesOf(run) {
    const scale = (processor) => ({
        all: sum(entriesOf(run, processor).map((entry) => cyclesOf(run, entry))),
        full: mostOf((any) => largest(entriesOf(any, processor).map((entry) => cyclesOf(any, entry)))),
    });
    return { cpe: scale("cpe"), mpe: scale("mpe") };
}

function remarksOn(entry, copies) {
    const waits = COSTS.slice(1)
        .filter(([key]) => entry[key] > 0)
        .map(([key, , words]) => `${amount(entry[key] / copies)} ${words}`);
    const { dma_requests: requests, dma_bytes: moved, memory_accesses: accesses } = entry;
    return [
        ...waits,
        ...(requests > 0
            ? [`${plural(requests / copies, "DMA request")} of ${bytes(Math.round(moved / requests))}`]
            : []),
        ...(accesses > 0 ? [`${amount(accesses / copies)} \u00d7 main memory without DMA`] : []),
    ];
}

function drawFigures(run, entry, scales) {
    const copies = copiesOf(run, entry.processor);
    const { all, full } = scales[entry.processor];
    return html(
        "div",
        { class: "figures" },
        html("span", { class: "cycles" }, amount(entry.cycles / copies)),
        html(
            "span",
            { class: "share" },
            `${percent(entry.cycles / copies, all)} ${entry.processor.toUpperCase()}`
        ),
        bar(
            COSTS.map(([key, look]) => ({ value: entry[key] / copies, look })),
            full
        ),
        ...remarksOn(entry, copies).map((text) => html("span", { class: "remark" }, text))
    );
}

/* ---- The listing ---- */

/* Of a finding or a hint, whose message begins with its place. */
const noteOf =
    (style) =>
    ({ message, count: times, ...where }) => ({
        style,
        place: placeOf(where),
        text:
            visible(message.replace(`${placeOf(where)}: `, "")) +
            (times > 1 ? ` (${amount(times)} times)` : ""),
    });

class Source {
    constructor(run, panel) {
        Object.assign(this, { run, panel, scales: scalesOf(run), rows: new Map() });
        const { result, listing } = run;
        const notes = [
            ...(result.findings || []).map(noteOf("finding")),
            ...result.hints.map(noteOf("hint")),
        ];
        const files = listing.sources.map((file) => this.drawFile(file, notes));
        const kinds = COSTS.filter(([key]) => result.lines.some((entry) => entry[key] > 0));
        say(panel, ...this.describe());
        panel.append(
            html(
                "ul",
                { class: "remarks" },
                ...notes.map(({ text, style, place }) =>
                    html("li", { class: style }, this.linkTo(place), `: ${text}`)
                )
            ),
            html(
                "p",
                { class: "legend" },
                ...legend(kinds.map(([, look, words]) => ({ ...look, name: `cycles ${words}` })))
            ),
            ...files
        );
    }

    linkTo(place) {
        const back = { name: "the top of the source", go: () => this.panel.scrollIntoView() };
        return this.has(place)
            ? button("link to-line", visible(place), () => this.show(place, back))
            : visible(place);
    }

    describe() {
        const { result } = this.run;
        const heaviest = (processor, whose) => {
            const entry = bestOf(entriesOf(this.run, processor), ({ cycles }) => cycles);
            if (!entry) return [];
            const [, , words] = bestOf(COSTS, ([key]) => entry[key]);
            const { all } = this.scales[processor];
            return [
                `Of ${whose} ${plural(all, "cycle")}, `,
                this.linkTo(placeOf(entry)),
                ` takes ${percent(cyclesOf(this.run, entry), all)}, mostly cycles ${words}. `,
            ];
        };
        return [
            ...heaviest("cpe", "a CPE's"),
            ...heaviest("mpe", "an MPE's"),
            result.findings && result.findings.length === 0 ? "--check found nothing." : "",
        ];
    }

    drawLine(place, number, text, entries, notes) {
        const own = notes.filter((note) => note.place === place);
        const row = html(
            "div",
            { class: "line", "data-place": place, tabindex: -1 },
            entries.length > 0
                ? button("number", number, () => this.choose(place))
                : html("span", { class: "number" }, number),
            html("code", {}, visible(text)),
            html(
                "div",
                { class: "costs" },
                ...entries.map((entry) => drawFigures(this.run, entry, this.scales))
            ),
            ...own.map((note) => html("p", { class: note.style }, note.text))
        );
        if (entries.length > 0)
            row.querySelector("code").onclick = () => void (getSelection().isCollapsed && this.choose(place));
        this.rows.set(place, row);
        const counts = (entry) => cyclesOf(this.run, entry) >= LEAST_SHARE * this.scales[entry.processor].all;
        return { row, counts: own.length > 0 || entries.some(counts) };
    }

    /* Without its text, a file still has the lines that took time. */
    drawFile({ name, text }, notes) {
        const entries = new Map();
        for (const entry of this.run.result.lines.filter(({ file }) => file === name))
            entries.set(entry.line, [...(entries.get(entry.line) || []), entry]);
        const texts = new Map(text === undefined ? [] : linesOf(text).map((line, i) => [i + 1, line]));
        const lines = [...new Set([...texts.keys(), ...entries.keys()])]
            .sort((a, b) => a - b)
            .map((line) =>
                this.drawLine(
                    placeOf({ file: name, line }),
                    line,
                    texts.get(line) || "",
                    entries.get(line) || [],
                    notes
                )
            );
        const listing = html("div", { class: "listing" });
        for (const { row } of lines) listing.append(row);
        if (lines.length > SHORT_FILE) this.hideQuiet(lines);

        const shares = ["cpe", "mpe"].map((processor) => {
            const own = [...entries.values()].flat().filter((entry) => entry.processor === processor);
            const cycles = sum(own.map((entry) => cyclesOf(this.run, entry)));
            const share = percent(cycles, this.scales[processor].all);
            return own.length > 0 ? `, ${share} of the ${processor.toUpperCase()}'s cycles` : "";
        });
        const details = html(
            "details",
            {},
            html(
                "summary",
                {},
                html("b", {}, visible(name)),
                ...shares,
                text === undefined ? "; its text is not in this page" : ""
            ),
            listing
        );
        details.open = lines.some(({ counts }) => counts);
        return details;
    }

    /* Puts a button in place of each long run of lines that are far from any that counts. */
    hideQuiet(lines) {
        let quiet = [];
        const hide = (rows) => {
            const reveal = () => {
                for (const row of rows) row.hidden = false;
                gap.remove();
            };
            const gap = button("gap", `\u22ef ${plural(rows.length, "line")}`, reveal);
            rows[0].before(gap);
            for (const row of rows) Object.assign(row, { hidden: true, reveal });
        };
        lines.forEach(({ row }, i) => {
            const isNear = lines
                .slice(Math.max(i - NEAR_LINES, 0), i + NEAR_LINES + 1)
                .some(({ counts }) => counts);
            if (!isNear) quiet.push(row);
            if (!isNear && i + 1 < lines.length) return;
            if (quiet.length >= LEAST_HIDDEN) hide(quiet);
            quiet = [];
        });
    }

    /* ---- From a line ---- */

    /* The longest of its spans on these tracks, as {part, event}. */
    longestAt(place, parts) {
        const found = parts.flatMap((part) =>
            this.run
                .eventsOf(part)
                .filter((event) => event.label.place === place)
                .map((event) => ({ part, event }))
        );
        return bestOf(found, ({ event }) => event.end - event.start);
    }

    waysFrom(place) {
        const { replay, timeline, pipeline } = this.run.views;
        const onCpe = this.longestAt(place, numbers(64));
        const span = onCpe || this.longestAt(place, [PART.controller]) || this.longestAt(place, [PART.rank]);
        const track =
            span &&
            this.run.timeline.tracks.find(
                ({ part, rank }) => part === span.part && rank === this.run.timeline.rank
            );
        return [
            onCpe && replay
                ? button("to-mesh", "In the mesh", () => replay.openAt(onCpe.event, onCpe.part))
                : "",
            span ? button("to-timeline", "On the timeline", () => timeline.open(track.name, span.event)) : "",
            pipeline && pipeline.has(place)
                ? button("to-pipes", "On the pipes", () => pipeline.open(place))
                : "",
        ];
    }

    /* Marks a line, and offers the ways from it. `back` is {name, go}. */
    choose(place, back) {
        const row = this.rows.get(place);
        const ways = [back ? button("return", `Back to ${back.name}`, back.go) : "", ...this.waysFrom(place)];
        if (this.chosen) {
            this.chosen.classList.remove("chosen");
            this.chosen.querySelector(".controls").remove();
        }
        this.chosen = row;
        row.classList.add("chosen");
        row.append(
            html(
                "div",
                { class: "controls" },
                ...(ways.some(Boolean) ? ways : ["No span or loop is shown for this line."])
            )
        );
    }

    /* ---- For other sections ---- */

    has(place) {
        return this.rows.has(place);
    }

    textAt(place) {
        return this.has(place) ? this.rows.get(place).querySelector("code").textContent.trim() : "";
    }

    show(place, back) {
        const row = this.rows.get(place);
        readout.hide();
        row.closest("details").open = true;
        if (row.hidden) row.reveal();
        this.choose(place, back);
        row.scrollIntoView({ block: "center" });
        row.focus({ preventScroll: true });
    }
}

const showSources = () =>
    eachRun(
        "source",
        ({ listing }) => listing,
        (run, panel) => (run.views.source = new Source(run, panel))
    );
