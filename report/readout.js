/* The readout: a box that describes a span or a CPE. It stands beside that, and always within the screen. */
/* global $, html, button, clamp, seconds, instant, bytes, percent, swatch */
/* exported readout, describeEvent, lineButton, bringIntoView */
"use strict";

const readout = {
    element: $("#readout"),
    owner: undefined /* the element whose part it describes */,
    isChosen: false /* that part was chosen, and not only passed by the mouse */,

    /* `box` is where the thing is on the screen, as a DOMRect has it. */
    show(owner, box, isChosen, ...content) {
        const [gap, margin] = [10, 4];
        const { element } = this;
        const { clientWidth, clientHeight } = document.documentElement;
        Object.assign(this, { owner, isChosen });
        element.replaceChildren(...content);
        Object.assign(element.style, { left: 0, top: 0 });
        element.hidden = false;
        const { offsetWidth: width, offsetHeight: height } = element;
        const fitsBelow = box.bottom + gap + height + margin <= clientHeight;
        const left = clamp((box.left + box.right - width) / 2, margin, clientWidth - width - margin);
        const top = fitsBelow ? box.bottom + gap : box.top - gap - height;
        Object.assign(element.style, { left: `${scrollX + left}px`, top: `${scrollY + top}px` });
    },

    hide(owner = this.owner) {
        if (owner !== this.owner) return;
        this.element.hidden = true;
        this.owner = undefined;
    },

    /* Whether a mouse may be on its way to the button of a chosen part, and so must not open another. */
    isApproached({ clientX, clientY }) {
        const { left, right, top, bottom } = this.element.getBoundingClientRect();
        const distance = Math.max(left - clientX, clientX - right, top - clientY, clientY - bottom);
        return Boolean(this.owner && this.isChosen && this.element.querySelector("button")) && distance < 40;
    },
};

addEventListener("keydown", ({ key }) => key === "Escape" && readout.hide());
addEventListener("resize", () => readout.hide());
addEventListener("pointerdown", ({ target }) => {
    if (readout.owner && !readout.owner.contains(target) && !readout.element.contains(target)) readout.hide();
});

/* Scrolls as little as shows this much of the screen, for something that the keyboard has chosen. */
function bringIntoView({ top, bottom }) {
    const margin = 16;
    scrollBy(
        0,
        Math.min(top - margin, 0) + Math.max(bottom + margin - document.documentElement.clientHeight, 0)
    );
}

/* The lines of a readout for one event. */
function describeEvent({ label, start, end, cpe }) {
    const resolution = Math.min(1e-9, (end - start) / 4);
    const key = ({ look, share }) => html("span", {}, swatch(look), `${look.name} ${percent(share, 1)}`);
    return [
        html(
            "div",
            {},
            label.name,
            label.bytes ? `, ${bytes(label.bytes)}` : "",
            cpe >= 0 ? `, for CPE ${cpe}` : ""
        ),
        html("div", {}, `${seconds(end - start)}, from ${instant(start, resolution)}`),
        label.sum_of ? html("div", { class: "legend" }, ...label.shares.map(key)) : "",
    ];
}

/* A button that leads to a line of the source, or nothing if there is no such line. `back` is {name, go}. */
function lineButton(run, place, back) {
    const { source } = run.views;
    return source && source.has(place) ? button("link to-line", place, () => source.show(place, back)) : "";
}
