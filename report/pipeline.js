/* A loop of a compiled program on the CPE's two pipes, cycle by cycle, with the reason for each empty place.
 * src/athread/listing.c gives each loop as its stretches: instructions with no branch or call before the
 * last. */
/* global LOOKS, eachRun, say, html, numbers, amount, plural, percent, sum, largest, bestOf, visible, legend,
   lineButton */
/* exported showPipelines */
"use strict";

const MOST_STRIP_CYCLES = 400;

const INSTRUCTIONS = {
    float: { name: "floating point", look: LOOKS.compute },
    divide: { name: "division", look: LOOKS.compute },
    multiply: { name: "integer multiply", look: LOOKS.compute },
    shuffle: { name: "shuffle", look: LOOKS.compute },
    load: { name: "load", look: LOOKS.dma },
    "load-integer": { name: "integer load", look: LOOKS.dma },
    store: { name: "store", look: LOOKS.dma },
    message: { name: "register message", look: LOOKS.register },
    integer: { name: "integer", look: LOOKS.wait },
    branch: { name: "branch", look: LOOKS.wait },
};
const INSTRUCTION_LOOKS = [
    [LOOKS.compute, "arithmetic on P0"],
    [LOOKS.dma, "load or store"],
    [LOOKS.register, "register message"],
    [LOOKS.wait, "integer or branch"],
    [LOOKS.idle, "empty"],
];

const nameOfInstruction = ({ kind, operation }) => operation || INSTRUCTIONS[kind].name;
const paintOf = ({ kind }) =>
    `background: ${INSTRUCTIONS[kind].look.fill}; color: ${INSTRUCTIONS[kind].look.ink}`;

/* Unrolling and inlining copy a loop. Copies that issue alike count as one. */
function joinCopies(loops) {
    const byCode = new Map();
    for (const loop of loops) {
        const code = JSON.stringify([loop.place, loop.stretches.map(({ instructions }) => instructions)]);
        const first = byCode.get(code);
        if (first) {
            first.cycles += loop.cycles;
            first.stretches.forEach((stretch, i) => (stretch.cycles += loop.stretches[i].cycles));
        } else byCode.set(code, loop);
    }
    return [...byCode.values()].sort((a, b) => b.cycles - a.cycles);
}

/* ---- Reasons ---- */

/* An instruction's `cause` is the one that it waited for: its number in this stretch, if it is one of these,
 * and how many rounds earlier it was issued. */
function describeCause({ number, rounds_before: before, ...cause }) {
    const name = nameOfInstruction(cause);
    if (number === undefined) return `an earlier ${name}, at ${visible(cause.place)}`;
    const rounds = before === 1 ? "the round" : `${before} rounds`;
    return `#${number + 1} (${name})${before > 0 ? ` of ${rounds} before` : ""}`;
}

function explainStall({ number, stall, cause }) {
    const [who, whom, latency] = [`#${number + 1}`, describeCause(cause), plural(cause.latency, "cycle")];
    if (stall === "divider") return `${who} waits for the divider, which ${whom} holds for ${latency}.`;
    if (stall === "result")
        return `${who} must not write its register before ${whom} has, which takes ${latency}.`;
    return `${who} needs the result of ${whom}, which takes ${latency}.`;
}

/* Why `next` is not beside `alone`, though no cycle lies between them. */
function explainSingle(alone, next) {
    if (alone.kind === "branch") return "What follows a branch issues a cycle later.";
    if (!next) return "";
    return next.stall ? explainStall(next) : `#${next.number + 1} needs the same pipe.`;
}

/* The rows of a stretch's table: {first, last} cycles, the instructions `issued` in them by pipe, and
 * `why`. */
function cyclesOfStretch({ instructions }) {
    const rows = [];
    instructions.forEach((instruction, i) => {
        const { cycle, pipe } = instruction;
        const before = i > 0 ? instructions[i - 1].cycle : 0;
        if (cycle > before + 1)
            rows.push({ first: before + 1, last: cycle - 1, issued: [], why: explainStall(instruction) });
        if (i === 0 || cycle > before) rows.push({ first: cycle, last: cycle, issued: [], why: "" });
        const row = rows[rows.length - 1];
        row.issued[pipe] = instruction;
        const next = instructions[i + 1];
        const isAlone = (i === 0 || cycle > before) && (!next || next.cycle === cycle + 1);
        if (isAlone) row.why = explainSingle(instruction, next);
    });
    return rows;
}

const stalledIn = (stretch) =>
    sum(
        cyclesOfStretch(stretch).map(({ first, last, issued }) =>
            issued.length === 0 ? last - first + 1 : 0
        )
    );

/* ---- Drawing ---- */

/* A column for each cycle, with P0 above P1. */
function drawStrip(rows) {
    const cell = (one) => html("span", one ? { style: paintOf(one) } : {}, one ? one.number + 1 : "");
    const columns = rows.flatMap(({ first, last, issued }) =>
        numbers(Math.min(Math.ceil(last - first + 1), MOST_STRIP_CYCLES + 1)).map(() => issued)
    );
    return html(
        "div",
        { class: "strip", role: "img", "aria-label": "The two pipes, a column for each cycle" },
        html("div", { class: "heading" }, html("span", {}, "P0"), html("span", {}, "P1")),
        ...columns
            .slice(0, MOST_STRIP_CYCLES)
            .map((issued) => html("div", {}, cell(issued[0]), cell(issued[1]))),
        columns.length > MOST_STRIP_CYCLES ? "\u22ef" : ""
    );
}

class Pipeline {
    constructor(run, panel) {
        Object.assign(this, { run, panel, loops: joinCopies(run.listing.loops) });
        for (const loop of this.loops)
            for (const { instructions } of loop.stretches) instructions.forEach((one, i) => (one.number = i));
        const all = sum(run.result.lines.map((line) => (line.processor === "cpe" ? line.cycles : 0)));
        const caption = (loop, i) =>
            html(
                "option",
                { value: i },
                `${visible(loop.place)}: ${percent(loop.cycles, all)} of a CPE's cycles`
            );
        this.chooser = html("select", { class: "loop", "aria-label": "Loop" }, ...this.loops.map(caption));
        this.chooser.onchange = () => this.choose(this.chooser.selectedIndex);
        this.body = html("div", {});
        panel.append(
            html("p", { class: "controls" }, this.chooser),
            this.body,
            html(
                "p",
                { class: "legend" },
                ...legend(
                    INSTRUCTION_LOOKS.map(([{ fill }, name]) => ({ name, paint: `background: ${fill}` }))
                )
            )
        );
        this.choose(0);
    }

    linkTo(place) {
        const index = this.chooser.selectedIndex;
        const link = lineButton(this.run, place, { name: "the pipes", go: () => this.visit(index) });
        if (!link) return visible(place);
        link.title = this.run.views.source.textAt(place);
        return link;
    }

    drawInstruction(instruction) {
        if (!instruction) return html("td", {});
        const { number, place } = instruction;
        const link = this.linkTo(place);
        if (link.title !== undefined) link.textContent = `line ${place.slice(place.lastIndexOf(":") + 1)}`;
        return html(
            "td",
            {},
            html("span", { class: "swatch", style: paintOf(instruction) }, number + 1),
            `${nameOfInstruction(instruction)} `,
            link
        );
    }

    drawRow({ first, last, issued, why }) {
        const cycles = html(
            "th",
            { scope: "row" },
            last > first ? `${amount(first)}\u2013${amount(last)}` : amount(first)
        );
        if (issued.length === 0)
            return html(
                "tr",
                { class: "stall" },
                cycles,
                html("td", { colspan: 3 }, html("b", {}, "Stall: "), why)
            );
        return html(
            "tr",
            {},
            cycles,
            this.drawInstruction(issued[0]),
            this.drawInstruction(issued[1]),
            html("td", { class: "why" }, why)
        );
    }

    /* The table has one pass after the usual predecessor. The charge is what the run really added for such a
     * pass. */
    drawStretch(stretch, title) {
        const rows = cyclesOfStretch(stretch);
        const shown = largest(rows.map(({ last }) => last));
        const reason = stretch.mispredicted
            ? "the branch into it goes against the prediction, and the pipes refill"
            : "its rounds differ by turns";
        const headings = ["cycle", "P0", "P1", "why a pipe is empty"].map((name) =>
            html("th", { scope: "col" }, name)
        );
        return html(
            "div",
            { class: "stretch" },
            title ? html("h3", {}, title) : "",
            drawStrip(rows),
            Math.abs(stretch.charged - shown) > 0.07
                ? html(
                      "p",
                      { class: "note" },
                      `A pass is charged ${plural(stretch.charged, "cycle")}, as ${reason}.`
                  )
                : "",
            html(
                "table",
                { class: "cycles" },
                html("tr", {}, ...headings),
                ...rows.map((row) => this.drawRow(row))
            )
        );
    }

    describe({ place, stretches, is_whole: isWhole }) {
        const [main, several] = [bestOf(stretches, ({ cycles }) => cycles), stretches.length > 1 || !isWhole];
        const stalled = stalledIn(main);
        const floats = main.instructions.filter(({ kind }) => kind === "float").length;
        const subject = several
            ? " has branches or calls. Its heaviest stretch takes"
            : " takes, in a steady round,";
        return [
            "The loop at ",
            this.linkTo(place),
            `${subject} ${plural(main.charged, "cycle")} for ` +
                `${plural(main.instructions.length, "instruction")}, ${floats} of them floating point. ` +
                (stalled > 0 ? `In ${plural(stalled, "cycle")} nothing issues.` : "It never stalls."),
        ];
    }

    choose(index) {
        this.chooser.selectedIndex = index;
        const loop = this.loops[index];
        const titleOf = (stretch, i) =>
            loop.stretches.length === 1
                ? ""
                : `Stretch ${i + 1}: ${percent(stretch.cycles, loop.cycles)} of the loop's cycles`;
        say(this.panel, ...this.describe(loop));
        this.body.replaceChildren(
            ...loop.stretches.map((stretch, i) => this.drawStretch(stretch, titleOf(stretch, i)))
        );
    }

    visit(index) {
        this.choose(index);
        this.panel.scrollIntoView();
        this.chooser.focus({ preventScroll: true });
    }

    /* ---- For other sections ---- */

    /* The heaviest loop with an instruction of that line, or -1. */
    indexOf(place) {
        const holds = ({ instructions }) => instructions.some((instruction) => instruction.place === place);
        return this.loops.findIndex(({ stretches }) => stretches.some(holds));
    }

    has(place) {
        return this.indexOf(place) >= 0;
    }

    open(place) {
        this.visit(this.indexOf(place));
    }
}

function showPipelines() {
    eachRun(
        "pipeline",
        ({ listing }) => listing,
        (run, panel) => {
            const { loops, too_long: tooLong } = run.listing;
            if (loops.length > 0) run.views.pipeline = new Pipeline(run, panel);
            else if (tooLong.length === 0) say(panel, "The CPEs ran no loop.");
            if (tooLong.length > 0)
                panel.append(
                    html(
                        "p",
                        { class: "note" },
                        `Too long for this page: the loops at ${visible(tooLong.join(", "))}.`
                    )
                );
        }
    );
}
