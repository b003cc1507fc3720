/* The lines in which the sources of two programs differ. */
/* global html, bestOf, visible, plural */
/* exported editsBetween, linesOf */
"use strict";

const CONTEXT_LINES = 2;
const MOST_CELLS = 4e6; /* of the table below; beyond it, the whole differing middle counts as replaced */

/* As a C compiler counts them. */
function linesOf(text) {
    const lines = text.split(/\r\n|\r|\n/);
    return lines[lines.length - 1] === "" ? lines.slice(0, -1) : lines;
}

/* Each line of either, as {sign, number, text}, by their longest common subsequence. The number is B's if it
 * has one. */
function align(first, second) {
    let [head, tail] = [0, 0];
    const shorter = Math.min(first.length, second.length);
    while (head < shorter && first[head] === second[head]) head++;
    while (head + tail < shorter && first[first.length - 1 - tail] === second[second.length - 1 - tail])
        tail++;
    const [rows, columns] = [first.length - head - tail, second.length - head - tail];
    const fits = rows * columns <= MOST_CELLS;

    /* How many lines the middles have in common from line i of the first and line j of the second on. */
    const common = new Uint16Array(fits ? (rows + 1) * (columns + 1) : 0);
    const at = (i, j) => i * (columns + 1) + j;
    for (let i = fits ? rows - 1 : -1; i >= 0; i--)
        for (let j = columns - 1; j >= 0; j--)
            common[at(i, j)] =
                first[head + i] === second[head + j]
                    ? common[at(i + 1, j + 1)] + 1
                    : Math.max(common[at(i + 1, j)], common[at(i, j + 1)]);

    const lines = [];
    for (let [i, j] = [0, 0]; i < first.length || j < second.length;) {
        const [row, column] = [i - head, j - head];
        const inMiddle = row >= 0 && (row < rows || column < columns);
        if (!inMiddle || (row < rows && column < columns && first[i] === second[j]))
            lines.push({ sign: "", text: first[i++], number: ++j });
        else if (
            column === columns ||
            (row < rows && !(common[at(row + 1, column)] < common[at(row, column + 1)]))
        )
            lines.push({ sign: "A", text: first[i], number: ++i });
        else lines.push({ sign: "B", text: second[j], number: ++j });
    }
    return lines;
}

/* Files of one name are a pair. Each of A's others goes with the one of B's that shares most lines with
 * it. */
function pairFiles(first, second) {
    const none = { name: "", text: "" };
    const free = second.filter(({ name }) => !first.some((file) => file.name === name));
    const pairs = first.map((file) => {
        const own = new Set(linesOf(file.text));
        const shared = (other) => linesOf(other.text).filter((line) => own.has(line)).length;
        const partner = second.find(({ name }) => name === file.name) || bestOf(free, shared) || none;
        if (free.includes(partner)) free.splice(free.indexOf(partner), 1);
        return [file, partner];
    });
    return [...pairs, ...free.map((file) => [none, file])];
}

function drawEdits([first, second]) {
    const lines = align(linesOf(first.text), linesOf(second.text));
    const only = (sign) => lines.filter((line) => line.sign === sign).length;
    if (only("") === lines.length) return [];
    const isNear = (i) =>
        lines.slice(Math.max(i - CONTEXT_LINES, 0), i + CONTEXT_LINES + 1).some(({ sign }) => sign);
    const listing = html("div", { class: "listing edits" });
    lines.forEach(({ sign, number, text }, i) => {
        if (isNear(i))
            listing.append(
                html(
                    "div",
                    { class: "line", "data-only": sign },
                    html("span", { class: "number" }, `${sign} ${number}`),
                    html("code", {}, visible(text))
                )
            );
        else if (i > 0 && isNear(i - 1)) listing.append(html("div", { class: "gap" }, "\u22ef"));
    });
    const names = [...new Set([first.name, second.name].filter(Boolean))].join(" and ");
    const details = html(
        "details",
        {},
        html(
            "summary",
            {},
            html("b", {}, visible(names)),
            `: ${plural(only("A"), "line")} only in A, ${plural(only("B"), "line")} only in B`
        ),
        listing
    );
    details.open = listing.children.length <= 60;
    return [details];
}

/* An element for each file that differs. A file whose text either page lacks is not compared. */
function editsBetween(first, second) {
    if (!first.listing || !second.listing) return [];
    const all = [...first.listing.sources, ...second.listing.sources];
    const isKnown = ({ name }) => all.every((file) => file.name !== name || file.text !== undefined);
    return pairFiles(first.listing.sources.filter(isKnown), second.listing.sources.filter(isKnown)).flatMap(
        drawEdits
    );
}
