/* All tracks against time. It zooms and moves, and any span can be read by mouse, keyboard or touch.
 * The timelines of a comparison always show equally long windows. */
/* global TIMES, LOOKS, runs, mostOf, eachRun, $, html, button, clamp, bestOf, seconds, instant, ticks,
   legend, indexAt, fitted, typeScale, paintRows, rowsOf, placeRows, detailOf, drawMarks, readout,
   describeEvent, lineButton, bringIntoView */
/* exported showTimelines */
"use strict";

const WHOLE_LENGTH = mostOf(({ result }) => result.time.total_s) || 1e-9;
const REACH = 10; /* pixels: how far a pointer may miss a mark, or a finger may slip */

const middleOf = ({ start, end }) => (start + end) / 2;
const distanceTo = ({ start, end }, time) => Math.max(start - time, time - end, 0);

/* The index of the event at `time`, or else of the nearest. */
function nearestIndex(events, time) {
    const before = Math.max(indexAt(events, time), 0);
    const after = events[before + 1];
    return after && distanceTo(after, time) < distanceTo(events[before], time) ? before + 1 : before;
}

class Timeline {
    constructor(run, panel) {
        Object.assign(this, { run, from: 0, length: WHOLE_LENGTH, detail: detailOf(run) });
        this.rows = rowsOf(run, this.detail);
        this.bands = this.rows.map(({ name, title, isBusiest }) =>
            html(
                "div",
                { class: isBusiest ? "track strong" : "track", "data-track": name },
                html("span", {}, title)
            )
        );
        [this.picture, this.marks] = [html("canvas", {}), html("canvas", { class: "marks" })];
        [this.cursor, this.frame, this.chosenFrame] = ["cursor", "frame", "frame chosen"].map((style) =>
            html("div", { class: style, hidden: "" })
        );
        this.plot = html(
            "div",
            {
                class: "plot",
                tabindex: 0,
                role: "application",
                "aria-label": "What each rank, bus and CPE does over time. The arrow keys choose a span.",
            },
            this.picture,
            this.marks,
            ...this.bands,
            this.cursor,
            this.frame,
            this.chosenFrame
        );
        this.axis = html("div", { class: "axis" });
        this.caption = html("span", { class: "window" });
        panel.append(
            html(
                "p",
                { class: "controls" },
                button("zoom-in", "Zoom in", () => this.zoom(1 / 4)),
                button("zoom-out", "Zoom out", () => this.zoom(4)),
                button("zoom-all", "Whole run", () => this.show(0, WHOLE_LENGTH)),
                this.detail.length > 0
                    ? button("zoom-detail", "Next detail", () => this.showNextDetail())
                    : "",
                run.views.replay ? button("zoom-replay", "The replay's moment", () => this.showReplay()) : "",
                this.caption
            ),
            html("div", { class: "tracks" }, this.axis, this.plot),
            html(
                "p",
                { class: "note left-out" },
                "The busiest rank is in bold, and the mesh is that of its CG. ",
                run.timeline.notes.join(" ")
            )
        );
        this.listen();
        fitted(this.plot, () => this.layOut());
    }

    xOf(time) {
        return ((time - this.from) / this.length) * this.plot.clientWidth;
    }

    timeOf({ clientX }) {
        const { left, width } = this.plot.getBoundingClientRect();
        return this.from + ((clientX - left) / width) * this.length;
    }

    /* The time that so many pixels stand for. */
    timeIn(pixels) {
        return (pixels / this.plot.clientWidth) * this.length;
    }

    /* ---- Drawing ---- */

    drawAxis() {
        const width = this.plot.clientWidth;
        const room = (9 * instant(this.from + this.length, this.length / 10).length + 20) * typeScale();
        const times = ticks(this.from, this.from + this.length, Math.max(Math.floor(width / room), 1));
        const step =
            10 ** Math.floor(Math.log10(times.length > 1 ? 1.001 * (times[1] - times[0]) : this.length));
        const tick = (time) =>
            html(
                "span",
                { style: `left: ${this.xOf(time)}px` },
                this.xOf(time) + room - 25 < width ? instant(time, step) : ""
            );
        this.axis.replaceChildren(...times.map(tick));
        this.caption.textContent = `${seconds(this.length)}, from ${instant(this.from, this.length / 100)}`;
    }

    drawCursor() {
        const { replay } = this.run.views;
        const x = replay ? this.xOf(replay.time) : -1;
        this.cursor.hidden = x < 0 || x > this.plot.clientWidth;
        this.cursor.style.left = `${x}px`;
    }

    /* Around a span {row, event}. It is hidden if there is none, or the window does not reach it. */
    drawFrame(frame, span) {
        frame.hidden = !span || span.event.end < this.from || span.event.start > this.from + this.length;
        if (frame.hidden) return;
        const [left, right] = [span.event.start, span.event.end].map((at) =>
            clamp(this.xOf(at), 0, this.plot.clientWidth)
        );
        Object.assign(frame.style, {
            left: `${left}px`,
            width: `${right - left}px`,
            top: `${span.row.y}px`,
            height: `${span.row.height}px`,
        });
    }

    draw() {
        paintRows(this.picture, this.rows, this);
        drawMarks(this.marks, this.rows, this);
        this.drawAxis();
        this.drawCursor();
        this.drawFrame(this.frame, undefined);
        this.drawFrame(this.chosenFrame, this.chosen);
        readout.hide(this.plot);
    }

    layOut() {
        this.plot.style.height = `${placeRows(this.rows)}px`;
        this.rows.forEach(({ y, height }, i) =>
            Object.assign(this.bands[i].style, { top: `${y}px`, height: `${height}px` })
        );
        this.draw();
    }

    /* ---- Zooming ---- */

    setWindow(from, length) {
        this.length = clamp(length, Math.max(1e-8, 1e-12 * WHOLE_LENGTH), WHOLE_LENGTH);
        this.from = clamp(from, 0, this.run.result.time.total_s - this.length);
        this.draw();
    }

    /* The other run keeps to its own place of interest. */
    show(from, length) {
        this.setWindow(from, length);
        if (!this.chosenFrame.hidden) this.read(this.chosen);
        for (const {
            views: { timeline },
        } of runs)
            if (timeline.length !== this.length)
                timeline.setWindow(timeline.interest() - this.length / 2, this.length);
    }

    /* Where a zoom leads: to the span that was chosen, or else to the longest stretch of detail in the
     * window. */
    interest() {
        if (!this.chosenFrame.hidden) return clamp(this.chosen.time, this.from, this.from + this.length);
        const within = ({ start, end }) => ({
            start: Math.max(start, this.from),
            end: Math.min(end, this.from + this.length),
        });
        const isShown = ({ start, end }) => end > start;
        const longest = bestOf(this.detail.map(within).filter(isShown), ({ start, end }) => end - start);
        return middleOf(longest || within({ start: 0, end: this.run.result.time.total_s }));
    }

    zoom(factor) {
        this.show(this.interest() - (this.length * factor) / 2, this.length * factor);
    }

    zoomAt(pointer, factor) {
        const fixed = this.timeOf(pointer);
        this.show(fixed - (fixed - this.from) * factor, this.length * factor);
    }

    fit({ start, end }) {
        this.show(start - 0.04 * (end - start), 1.08 * (end - start));
    }

    /* From the whole run, the one that the replay is in. */
    showNextDetail() {
        const next =
            this.length < WHOLE_LENGTH
                ? indexAt(this.detail, this.from + this.length / 2) + 1
                : nearestIndex(this.detail, this.run.views.replay.time);
        this.fit(this.detail[next % this.detail.length]);
    }

    /* Up to five steps of a CPE on either side, with no fold among them. */
    showReplay() {
        const { moments, moment } = this.run.views.replay;
        let [first, last] = Array(2).fill(moments.indexOf(moment));
        for (let steps = 0; steps < 5 * 64 && first > 0 && !moments[first].afterFold; first--)
            steps += moments[first].steps;
        for (
            let steps = 0;
            steps < 5 * 64 && last + 1 < moments.length && !moments[last + 1].afterFold;
            last++
        )
            steps += moments[last].steps;
        this.show(moments[first].from, moments[last].to - moments[first].from);
    }

    /* ---- Reading a span ---- */

    /* A span is {row, event, time}; its readout stands at `time`. */
    read(span) {
        const { row, event, time } = span;
        const frame = span === this.chosen ? this.chosenFrame : this.frame;
        this.lastRead = span;
        this.frame.hidden = true;
        this.drawFrame(frame, span);
        const back = { name: `${row.name} on the timeline`, go: () => this.open(row.name, event) };
        this.action =
            row.events === this.detail
                ? button("link", "Zoom in on it", () => this.fit(event))
                : lineButton(this.run, event.label.place, back);
        const { left, right, top, bottom } = frame.getBoundingClientRect();
        const x = clamp(this.plot.getBoundingClientRect().left + this.xOf(time), left, right);
        readout.show(
            this.plot,
            { left: x, right: x, top, bottom },
            span === this.chosen,
            html("b", {}, row.name),
            ...describeEvent(event),
            this.action,
            this.touched ? this.arrows() : ""
        );
    }

    /* A chosen span keeps its frame, and zooms keep to it. Undefined chooses none. */
    choose(span) {
        this.chosen = span;
        this.drawFrame(this.chosenFrame, span);
        if (span) this.read(span);
        else this.stopReading();
    }

    stopReading() {
        this.frame.hidden = true;
        this.lastRead = this.chosen;
        readout.hide(this.plot);
    }

    /* A finger cannot hit a track of four pixels. */
    arrows() {
        const moves = [
            ["\u2190", 0, -1],
            ["\u2192", 0, 1],
            ["\u2191", -1, 0],
            ["\u2193", 1, 0],
        ];
        return html(
            "div",
            { class: "controls" },
            ...moves.map(([sign, down, right]) => button("arrow", sign, () => this.go(down, right)))
        );
    }

    /* The span at the pointer, or within `reach` pixels of it; or undefined. */
    spanAt(pointer, reach) {
        const y = pointer.clientY - this.plot.getBoundingClientRect().top;
        const row = bestOf(
            this.rows,
            (one) => -distanceTo({ start: one.y, end: one.y + one.height - 0.01 }, y)
        );
        const time = this.timeOf(pointer);
        const event = row.events[nearestIndex(row.events, time)];
        return event && distanceTo(event, time) <= this.timeIn(row.events === this.detail ? REACH : reach)
            ? { row, event, time: clamp(time, event.start, event.end) }
            : undefined;
    }

    /* Moves the window and the page as far as is needed to see it. */
    visit(row, event, time) {
        const middle = clamp(time, event.start, event.end);
        if (middle < this.from || middle > this.from + this.length)
            this.show(middle - this.length / 2, this.length);
        const top = this.plot.getBoundingClientRect().top + row.y;
        bringIntoView({ top, bottom: top + row.height });
        this.choose({ row, event, time: middle });
    }

    /* To another track, or along this one. */
    go(down, right) {
        const rows = this.rows.filter(({ events }) => events.length > 0);
        if (rows.length === 0) return;
        const { row, event, time } = this.lastRead || { row: rows[0], time: this.from };
        const next = event ? rows[clamp(rows.indexOf(row) + down, 0, rows.length - 1)] : row;
        const index =
            event && next === row ? row.events.indexOf(event) + right : nearestIndex(next.events, time);
        const found = next.events[clamp(index, 0, next.events.length - 1)];
        this.visit(next, found, event && right === 0 ? time : middleOf(found));
    }

    /* For other sections: shows one event of a track, among its neighbours. */
    open(name, event) {
        const length = event.end - event.start;
        if (length < this.timeIn(4)) this.show(event.start - 10 * length, 21 * length);
        this.plot.scrollIntoView({ block: "center" });
        this.plot.focus({ preventScroll: true });
        this.visit(
            this.rows.find((row) => row.name === name),
            event,
            middleOf(event)
        );
    }

    /* ---- Input ---- */

    onKey(event) {
        const move = (share) => this.show(this.from + share * this.length, this.length);
        const actions = new Map([
            ["+", () => this.zoom(0.5)],
            ["=", () => this.zoom(0.5)],
            ["-", () => this.zoom(2)],
            ["ArrowLeft", () => (event.shiftKey ? move(-0.2) : this.go(0, -1))],
            ["ArrowRight", () => (event.shiftKey ? move(0.2) : this.go(0, 1))],
            ["ArrowUp", () => this.go(-1, 0)],
            ["ArrowDown", () => this.go(1, 0)],
            ["Enter", () => readout.owner === this.plot && this.action && this.action.click()],
        ]);
        if (!actions.has(event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
        event.preventDefault();
        this.touched = false;
        actions.get(event.key)();
    }

    onMove(event) {
        const { press } = this;
        if (press && (press.dragged || Math.abs(event.clientX - press.x) > REACH / 2)) {
            press.dragged = true;
            this.show(press.from - this.timeIn(event.clientX - press.x), this.length);
        } else if (event.pointerType === "mouse" && !readout.isApproached(event)) {
            const span = this.spanAt(event, 1);
            this.touched = false;
            if (span) this.read(span);
            else this.stopReading();
        }
    }

    /* A click stays on the timeline, as it may be the first half of a double-click. */
    onRelease(event) {
        const { press } = this;
        this.press = undefined;
        if (!press || press.dragged) return;
        this.touched = event.pointerType !== "mouse";
        const span = this.spanAt(event, this.touched ? REACH : 1);
        const isMark = span && span.row.events === this.detail && !this.touched;
        this.choose(isMark ? undefined : span);
        if (isMark) this.fit(span.event);
    }

    listen() {
        const { plot } = this;
        plot.onkeydown = (event) => this.onKey(event);
        plot.onpointerdown = (event) => {
            if (event.button !== 0) return;
            this.press = { x: event.clientX, from: this.from };
            plot.setPointerCapture(event.pointerId);
        };
        plot.onpointermove = (event) => this.onMove(event);
        plot.onpointerup = (event) => this.onRelease(event);
        plot.onpointercancel = () => (this.press = undefined);
        plot.onpointerleave = () => void (readout.isChosen || this.stopReading());
        addEventListener("keydown", ({ key }) => key === "Escape" && this.choose(undefined));
        plot.ondblclick = (event) => this.zoomAt(event, 1 / 4);
        plot.addEventListener(
            "wheel",
            (event) => {
                if (!event.ctrlKey) return;
                event.preventDefault();
                this.zoomAt(event, event.deltaY > 0 ? 1.4 : 1 / 1.4);
            },
            { passive: false }
        );
    }
}

function showTimelines() {
    const kinds = TIMES.filter((kind) => kind !== "memory" || mostOf(({ spent }) => spent.memory) > 0);
    $("#timeline .legend").append(
        ...legend([...kinds, "wait", "folded", "left-out"].map((name) => LOOKS[name]))
    );
    eachRun(
        "timeline",
        () => true,
        (run, panel) => (run.views.timeline = new Timeline(run, panel))
    );
}
