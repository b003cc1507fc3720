/* One launch of a kernel, replayed on the mesh. It is cut into moments, in which no CPE changes what it does.
 * A position runs through them from 0 to 1, and skips what was folded. */
/* global PART, TIMES, LOOKS, Mesh, eachRun, say, html, button, numbers, clamp, count, plural, seconds,
   instant, bytes, percent, quoted, sum, largest, bestOf, indexAt, eventAt, fitted, paintRows,
   heaviestLaunch */
/* exported showReplays */
"use strict";

/* ---- A launch ---- */

const lookOf = (event) => (event ? event.label.look : LOOKS.idle);

/* A, B, ... Z, AA, AB, ... */
const letterOf = (i) =>
    (i >= 26 ? letterOf(Math.floor(i / 26) - 1) : "") + String.fromCharCode(65 + (i % 26));

/* `events` are sorted by their ends. */
function cutIntoMoments(events, start, stop) {
    const blur = Math.max(1e-12, 1e-14 * stop);
    const moments = [];
    for (const event of events) {
        const from = moments.length ? moments[moments.length - 1].to : start;
        const to = Math.min(event.end, stop);
        if (to > from + blur || moments.length === 0) moments.push({ from, to, steps: 0, folded: false });
        moments[moments.length - 1].steps++;
        if (lookOf(event) === LOOKS.folded) moments[moments.length - 1].folded = true;
    }
    moments.forEach((moment, i) => (moment.afterFold = i > 0 && moments[i - 1].folded));
    return moments.filter((moment) => !moment.folded);
}

/* What the CPEs do in a moment, as the shares of a label. */
function censusOf(lists, { from, to }) {
    const cpes = new Map();
    for (const look of lists.map((events) => lookOf(eventAt(events, (from + to) / 2))))
        cpes.set(look, (cpes.get(look) || 0) + 1);
    return [...cpes].map(([look, many]) => ({ look, share: many / lists.length }));
}

/* If the log was cut short, the replay stops once a quarter of the CPEs have run out of it. */
function studyLaunch(run, { start, end, label }) {
    const lists = numbers(64).map((cpe) =>
        run.eventsOf(cpe).filter((event) => event.end > start && event.start < end)
    );
    const isCut = (event) => lookOf(event) === LOOKS["left-out"];
    const stop = lists
        .map((events) => (events.find(isCut) || { start: end }).start)
        .sort((a, b) => a - b)[16];
    const events = lists.flat().filter((event) => event.start < stop && !isCut(event));
    events.sort((a, b) => a.end - b.end);

    const moments = cutIntoMoments(events, start, stop);
    if (moments.length === 0) moments.push({ from: start, to: end, steps: 1 });
    for (const moment of moments) moment.label = { shares: censusOf(lists, moment) };
    const steps = events.filter((event) => ![LOOKS.wait, LOOKS.folded].includes(lookOf(event)));
    const names = [...new Set(steps.map((event) => event.label.name))];
    return {
        name: label.name,
        start,
        end,
        stop,
        moments,
        letters: new Map(names.map((name, i) => [name, letterOf(i)])),
    };
}

function describeLaunch(run, { name, start, end, stop, moments }) {
    const [part, whole] = [sum(moments.map(({ from, to }) => to - from)), end - start];
    const isFolded = stop - start - part > 0.001 * whole;
    const rest = [isFolded ? "folded" : "", stop < end ? "left out" : ""].filter(Boolean).join(" or ");
    return (
        `Kernel ${quoted(name)} takes ${seconds(whole)} on CG ${count(run.timeline.rank)}. ` +
        (rest
            ? `Here are ${seconds(part)} of it (${percent(part, whole)}); the rest is ${rest}.`
            : "Here is all of it.")
    );
}

/* ---- The player ---- */

const select = (style, name, choices) =>
    html(
        "select",
        { class: style, "aria-label": name },
        ...choices.map(([value, text]) => html("option", { value }, text))
    );

class Replay {
    constructor(run, panel, launches) {
        Object.assign(this, { run, panel, launches, position: 0, playing: false });
        const caption = ({ label, start, end }) =>
            `${label.name}: ${seconds(end - start)}, at ${instant(start, 1e-7)}`;
        this.mesh = new Mesh(run, (event) => this.signOf(event));
        this.chooser = select(
            "launch",
            "Kernel",
            launches.map((launch, i) => [i, caption(launch)])
        );
        this.pacer = select("pace", "Pace", [
            ["steps", "even steps"],
            ["time", "true to time"],
        ]);
        this.speed = select("speed", "Speed", [
            [1, "normal"],
            [0.2, "slow"],
            [5, "fast"],
        ]);
        this.player = button("play", "Play", () => this.setPlaying(!this.playing));
        this.census = html("canvas", { role: "img", "aria-label": "How many CPEs do what, over the replay" });
        this.folds = html("div", { class: "folds" });
        this.slider = html("input", {
            class: "slider",
            type: "range",
            max: 10000,
            "aria-label": "Time in the kernel",
        });
        this.clock = html("p", { class: "clock" });
        this.doing = html("ul", { class: "doing" });
        panel.append(
            html(
                "div",
                { class: "pair" },
                this.mesh.element,
                html(
                    "div",
                    {},
                    html(
                        "p",
                        { class: "controls" },
                        this.player,
                        button("back", "\u2039 Step", () => this.stepBy(-1)),
                        button("step", "Step \u203a", () => this.stepBy(1)),
                        this.speed
                    ),
                    html("div", { class: "census" }, this.folds, this.census),
                    this.slider,
                    html("p", { class: "controls" }, this.chooser, this.pacer),
                    this.clock,
                    this.doing
                )
            )
        );

        this.chooser.onchange = () => this.chooseLaunch(this.chooser.selectedIndex);
        this.pacer.onchange = () => {
            this.pace();
            this.showTime(this.time);
        };
        this.slider.oninput = () => this.showPosition(this.slider.value / this.slider.max);
        this.chooseLaunch(launches.indexOf(heaviestLaunch(run)));
        fitted(this.census, () => this.drawCensus());
    }

    signOf(event) {
        const signs = new Map([
            [LOOKS.wait, "\u00b7\u00b7"],
            [LOOKS["left-out"], "?"],
            [LOOKS.folded, "\u00bb"],
        ]);
        return event ? signs.get(lookOf(event)) || this.launch.letters.get(event.label.name) || "" : "";
    }

    /* ---- Positions ---- */

    /* Gives each moment its positions, from `start` to `end`: by its time, or by the steps that end with
     * it. */
    pace() {
        const weightOf = (moment) => (this.pacer.value === "time" ? moment.to - moment.from : moment.steps);
        const whole = sum(this.launch.moments.map(weightOf));
        let end = 0;
        this.moments = this.launch.moments;
        for (const moment of this.moments)
            Object.assign(moment, { start: end, end: (end += weightOf(moment) / whole) });
        this.drawCensus();
    }

    /* The page opens where the CPEs do most of what takes the kernel's time, and differ. */
    mostTelling() {
        const spent = new Map(TIMES.map((kind) => [LOOKS[kind], 0]));
        for (const { from, to, label } of this.moments)
            for (const { look, share } of label.shares)
                if (spent.has(look)) spent.set(look, spent.get(look) + share * (to - from));
        const worth = ({ look, share }) => Math.sqrt(share * (spent.get(look) || 0));
        const score = ({ label }) => sum(label.shares.map(worth));
        const { start, end } = bestOf(this.moments, score);
        return (start + end) / 2;
    }

    chooseLaunch(index) {
        this.chooser.selectedIndex = index;
        this.launch = studyLaunch(this.run, this.launches[index]);
        say(this.panel, describeLaunch(this.run, this.launch));
        this.pace();
        this.showPosition(this.mostTelling());
    }

    /* Never at a moment's very edge, where rounding would decide what is shown. */
    showPosition(position) {
        const moment = this.moments[indexAt(this.moments, clamp(position, 0, 1))];
        const part = clamp((position - moment.start) / (moment.end - moment.start) || 0, 0.01, 0.99);
        this.show(moment, moment.from + (moment.to - moment.from) * part, clamp(position, 0, 1));
    }

    showTime(time) {
        const moment = this.moments.find(({ to }) => time < to) || this.moments[this.moments.length - 1];
        const part = clamp((time - moment.from) / (moment.to - moment.from), 0.01, 0.99);
        this.showPosition(moment.start + (moment.end - moment.start) * part);
    }

    /* ---- Drawing ---- */

    show(moment, time, position) {
        Object.assign(this, { moment, time, position });
        this.mesh.show(time);
        this.listSteps();
        const resolution = Math.min(1e-9, (moment.to - moment.from) / 4);
        this.clock.textContent = `At ${instant(time, resolution)} of the run`;
        this.slider.value = position * this.slider.max;
        if (this.run.views.timeline) this.run.views.timeline.drawCursor();
    }

    listSteps() {
        const groups = new Map();
        for (const event of this.mesh.events) {
            const name = event ? event.label.name : "idle";
            groups.set(name, [...(groups.get(name) || []), event]);
        }
        const entry = ([name, events]) => {
            const { fill, ink } = lookOf(events[0]);
            const sizes = events.map((event) => (event ? event.label.bytes : 0));
            const most = largest(sizes);
            const size = most ? `, ${sizes.every((own) => own === most) ? "" : "up to "}${bytes(most)}` : "";
            return html(
                "li",
                {},
                html(
                    "span",
                    { class: "swatch", style: `background: ${fill}; color: ${ink}` },
                    this.signOf(events[0])
                ),
                html("b", {}, plural(events.length, "CPE")),
                `: ${name}${size}`
            );
        };
        this.doing.replaceChildren(...[...groups].sort((a, b) => b[1].length - a[1].length).map(entry));
        /* The list never shrinks, or the page would jump as it plays. */
        this.doing.style.minHeight = `${this.doing.offsetHeight}px`;
    }

    drawCensus() {
        paintRows(this.census, [{ events: this.moments, y: 0, height: this.census.clientHeight }], {
            from: 0,
            length: 1,
        });
        this.folds.replaceChildren(
            ...this.moments
                .filter((moment) => moment.afterFold)
                .map(({ start }) => html("span", { style: `left: ${100 * start}%` }, "\u25bc"))
        );
    }

    /* ---- Controls ---- */

    setPlaying(playing) {
        this.playing = playing;
        this.player.textContent = playing ? "Pause" : "Play";
        cancelAnimationFrame(this.frame);
        if (!playing) return;
        if (this.position >= 1) this.showPosition(0);
        let before;
        const advance = (now) => {
            /* At normal speed a CPE's average step is on show for 0.6 s. */
            const playTime = Math.max((600 * sum(this.moments.map(({ steps }) => steps))) / 64, 8000);
            this.showPosition(this.position + (this.speed.value * (now - (before || now))) / playTime);
            before = now;
            if (this.position < 1) this.frame = requestAnimationFrame(advance);
            else this.setPlaying(false);
        };
        this.frame = requestAnimationFrame(advance);
    }

    stepBy(direction) {
        const next = this.moments[this.moments.indexOf(this.moment) + direction];
        this.setPlaying(false);
        if (next) this.showPosition((next.start + next.end) / 2);
    }

    /* ---- For other sections ---- */

    /* Shows that time, and inspects a CPE. */
    open(time, cpe) {
        const index = Math.max(indexAt(this.launches, time), 0);
        this.setPlaying(false);
        if (index !== this.chooser.selectedIndex) this.chooseLaunch(index);
        this.showTime(time);
        this.mesh.element.scrollIntoView({ block: "center" });
        this.mesh.visit(cpe);
    }

    /* The same for one of the CPE's events. Its middle may lie in a fold, or beyond where the replay
     * stops. */
    openAt(event, cpe) {
        this.open(event.start + 0.01 * (event.end - event.start), cpe);
    }
}

function showReplays() {
    eachRun(
        "replay",
        () => true,
        (run, panel) => {
            const launches = run.eventsOf(PART.kernels).filter((event) => event.label.origin === "simulated");
            if (launches.length > 0) run.views.replay = new Replay(run, panel, launches);
            else
                say(
                    panel,
                    "No kernel of the busiest CG was logged: its MPE did the work, or the log was full."
                );
        }
    );
}
