/* A drawing of the 64 CPEs, their buses and the memory controller at one moment, in which a CPE can be
 * inspected. */
/* global PART, LOOKS, html, svg, svgText, numbers, clamp, indexAt, eventAt, readout, describeEvent,
   lineButton, bringIntoView */
/* exported Mesh */
"use strict";

const centreOf = (cpe) => [82 + 42 * (cpe % 8), 26 + 42 * (cpe >> 3)];
const dataBusOf = (cpe) => PART.data + (cpe >> 4);

class Mesh {
    /* `signOf` gives the letter of an event, which is undefined for an idle CPE. */
    constructor(run, signOf) {
        Object.assign(this, { run, signOf, time: 0, events: [], buses: new Map() });
        const bus = (part, path) =>
            this.buses.set(part, svg("path", { d: path, class: "bus", "data-part": part }));
        for (const i of numbers(8)) {
            bus(PART.row + i, `M58 ${centreOf(8 * i)[1]}H400`);
            bus(PART.column + i, `M${centreOf(i)[0]} 2V344`);
        }
        for (const i of numbers(4)) bus(PART.data + i, `M28 ${47 + 84 * i}H48m0-25v50`);
        this.memory = svg("rect", { x: 1, y: 10, width: 27, height: 326, rx: 6, class: "box" });
        this.serving = svg("text", {
            transform: "translate(19 173) rotate(-90)",
            class: "middle strong serving",
        });
        this.cpes = numbers(64).map((cpe) =>
            svg(
                "g",
                { transform: `translate(${centreOf(cpe)})`, class: "cpe", "data-cpe": cpe },
                svg("rect", { x: -16.5, y: -16.5, width: 33, height: 33, rx: 4 }),
                svgText(0, -3, "middle", cpe),
                svgText(0, 12.5, "middle strong", "")
            )
        );
        this.element = svg(
            "svg",
            {
                class: "mesh",
                viewBox: "0 0 400 346",
                tabindex: 0,
                role: "application",
                "aria-label": "The 64 CPEs. The arrow keys choose one.",
            },
            ...this.buses.values(),
            this.memory,
            this.serving,
            ...this.cpes
        );
        this.listen();
    }

    /* ---- A moment ---- */

    /* A register message is on its bus for a few cycles only, so the bus stays thick until the exchange
     * ends. */
    carriesMessage(part) {
        const events = this.run.eventsOf(part);
        const last = events[indexAt(events, this.time)];
        if (!last || last.cpe < 0) return false;
        const step = this.events[last.cpe];
        return (
            this.time < last.end ||
            (Boolean(step) && step.label.look === LOOKS.register && last.end > step.start)
        );
    }

    /* A data bus is booked before its request is served. So its own log counts only once the controller has
     * caught up. */
    carriesData(part, served) {
        if (served >= 0) return part === dataBusOf(served);
        const booked = eventAt(this.run.eventsOf(part), this.time);
        return Boolean(booked) && booked.cpe >= 0;
    }

    /* The controller is free before a request ends: the data has yet to pass the CPE's slower port, and the
     * latency. */
    describeController(request) {
        if (request) return request.cpe >= 0 ? `serves CPE ${request.cpe}` : request.label.name;
        return this.events.some((event) => event && event.label.category === "dma")
            ? "data is on its way"
            : "idle";
    }

    show(time) {
        this.time = time;
        this.events = numbers(64).map((cpe) => eventAt(this.run.eventsOf(cpe), time));
        const request = eventAt(this.run.eventsOf(PART.controller), time);
        const served = request ? request.cpe : -1;
        this.events.forEach((event, cpe) => {
            const { fill, ink } = event ? event.label.look : LOOKS.idle;
            const [box, number, sign] = this.cpes[cpe].children;
            box.setAttribute("fill", fill);
            number.style.fill = sign.style.fill = ink;
            sign.textContent = this.signOf(event);
            this.cpes[cpe].classList.toggle("served", cpe === served);
        });
        for (const [part, line] of this.buses)
            line.classList.toggle(
                "busy",
                part < PART.row ? this.carriesData(part, served) : this.carriesMessage(part)
            );
        this.memory.style.fill = served < 0 ? "" : LOOKS.dma.fill;
        this.serving.textContent = `memory controller: ${this.describeController(request)}`;
        if (readout.owner === this.element) this.inspect(this.inspected);
        else if (!readout.owner && this.chosen !== undefined) this.inspect(this.chosen);
    }

    /* ---- Inspecting a CPE ---- */

    /* The way back from the source. */
    returnTo(cpe) {
        const { run, time } = this;
        return { name: `CPE ${cpe} in the mesh`, go: () => run.views.replay.open(time, cpe) };
    }

    inspect(cpe) {
        const event = this.events[cpe];
        this.inspected = cpe;
        this.toLine = event ? lineButton(this.run, event.label.place, this.returnTo(cpe)) : "";
        readout.show(
            this.element,
            this.cpes[cpe].getBoundingClientRect(),
            cpe === this.chosen,
            html("b", {}, `CPE ${cpe}, in row ${cpe >> 3} and column ${cpe % 8}`),
            ...(event
                ? describeEvent(event)
                : [html("div", {}, "is idle: it has finished, or had no share")]),
            this.toLine
        );
    }

    /* The chosen CPE is followed through the replay. Undefined chooses none. */
    choose(cpe) {
        this.chosen = cpe;
        this.cpes.forEach((square, i) => square.classList.toggle("chosen", i === cpe));
        if (cpe !== undefined) this.inspect(cpe);
    }

    /* For the keyboard, and for coming back. */
    visit(cpe) {
        this.element.focus({ preventScroll: true });
        bringIntoView(this.cpes[cpe].getBoundingClientRect());
        this.choose(cpe);
    }

    onKey(event) {
        const move = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] }[
            event.key
        ];
        const from = this.inspected || 0;
        if (event.key === "Enter" && this.toLine) this.toLine.click();
        else if (move) this.visit(8 * clamp((from >> 3) + move[0], 0, 7) + clamp((from % 8) + move[1], 0, 7));
        else return;
        event.preventDefault();
    }

    listen() {
        const { element } = this;
        this.cpes.forEach((square, cpe) => {
            square.onpointermove = (event) => {
                if (event.pointerType === "mouse" && !readout.isApproached(event)) this.inspect(cpe);
            };
            square.onpointerup = () => this.choose(cpe);
        });
        element.onpointerleave = () => void (readout.isChosen || readout.hide(element));
        element.onkeydown = (event) => this.onKey(event);
        element.onkeyup = ({ key }) => void (key === "Tab" && this.visit(this.chosen || 0));
        addEventListener("keydown", ({ key }) => key === "Escape" && this.choose(undefined));
    }
}
