/* What fills the LDM of the fullest CPE: a kernel's buffers, or a program's variables, blocks and stack
 * frames. */
/* global LOOKS, mostOf, eachRun, say, html, count, bytes, percent, quoted, sum, bestOf, visible, bar, meter,
   lineButton, placeOf */
/* exported showLdm */
"use strict";

const MOST_NAMED = 24; /* the smaller ones share a row */

/* A part of a program's LDM: what is said of its objects, and what the rest of it is. */
const STORAGES = {
    variables: ["", "the CPE's number, and padding"],
    heap: ["on the heap", "gaps in the heap"],
    stack: ["on the stack", "the rest of the stack"],
};

/* Variables of different kernels may lie over each other. The shared bytes count once, for the first. */
function objectsIn({ objects, buffers }, storage) {
    const [where, nameOfRest] = STORAGES[storage];
    const byPlace = new Map();
    let reached = 0;
    for (const object of objects
        .filter((one) => one.storage === storage)
        .sort((a, b) => a.offset - b.offset)) {
        const [place, end] = [placeOf(object), object.offset + object.bytes];
        const key = `${object.name} ${place}`;
        if (!byPlace.has(key)) byPlace.set(key, { name: object.name, value: 0, where, place });
        byPlace.get(key).value += Math.max(end - Math.max(object.offset, reached), 0);
        if (object.offset < reached)
            byPlace.get(key).where = `of ${count(object.bytes)} B, over another kernel's`;
        reached = Math.max(reached, end);
    }
    const rest = buffers[storage] - sum([...byPlace.values()].map(({ value }) => value));
    return [...byPlace.values(), ...(rest > 0 ? [{ name: nameOfRest, value: rest }] : [])];
}

/* Each is {name, value}, and of a program perhaps `where` and `place`. */
function contentsOf({ result }) {
    if (result.program)
        return result.spawns > 0 ? Object.keys(STORAGES).flatMap((one) => objectsIn(result.ldm, one)) : [];
    return Object.entries(result.ldm.buffers || {}).map(([name, value]) => ({ name, value }));
}

function largestFirst(contents) {
    const sorted = [...contents].sort((a, b) => b.value - a.value);
    if (sorted.length <= MOST_NAMED + 1) return sorted;
    const rest = sorted.slice(MOST_NAMED);
    return [
        ...sorted.slice(0, MOST_NAMED),
        { name: `${rest.length} smaller ones`, value: sum(rest.map(({ value }) => value)) },
    ];
}

function describeLdm({ result }, contents, used) {
    const top = bestOf(contents, ({ value }) => value);
    const capacity = result.ldm.capacity_bytes;
    const data = result.n * result.d * (result.precision === "f32" ? 4 : 8);
    const subject = result.program
        ? "At its fullest, a CPE uses"
        : "On its fullest CPE, the main kernel reserves";
    return (
        `${subject} ${count(used)} of ${count(capacity)} B (${percent(used, capacity)}). ` +
        `The largest part, ${quoted(visible(top.name))}, takes ${bytes(top.value)}.` +
        (/^samples?$/.test(top.name) && top.value > data
            ? ` Reserved is not the same as filled: all the samples together are only ${bytes(data)}.`
            : "")
    );
}

function showContents(run, panel) {
    const contents = largestFirst(contentsOf(run));
    if (contents.length === 0) {
        say(
            panel,
            run.result.program ? "The program never starts its CPEs." : "The iterations put nothing in LDM."
        );
        return;
    }
    const capacity = run.result.ldm.capacity_bytes;
    const used = sum(contents.map(({ value }) => value));
    const scale = mostOf(({ result }) => result.ldm.capacity_bytes);
    const back = { name: "the LDM", go: () => panel.scrollIntoView() };
    const parts = contents.map(({ name, value, where, place }, i) => ({
        name: html(
            "span",
            {},
            visible(name),
            html("small", {}, ` ${where || ""} `),
            lineButton(run, place, back)
        ),
        value,
        look: i % 2 ? LOOKS.kernel : LOOKS.compute,
    }));
    parts.push({ name: "free", value: capacity - used, look: LOOKS.idle });
    say(panel, describeLdm(run, contents, used));
    panel.append(
        html("div", { class: "stack" }, bar(parts, scale)),
        meter(parts, (value) => `${count(value)}\u00a0B`, capacity, scale)
    );
}

const showLdm = () => eachRun("ldm", () => true, showContents);
