/* Painting events that may be much narrower than a pixel.
 *
 * Each column of pixels is divided among the looks by their shares of its time. What rounding gives or takes
 * in one column is made up in the next that has the same look, so a look's share of the picture is its share
 * of the time. No column gets a look that did not occur in it. */
/* global LOOKS, TILE, indexAt, fitCanvas */
/* exported paintRows */
"use strict";

const ALL_LOOKS = Object.values(LOOKS);

/* For each column, the part of it that each look takes. The rest is idle. */
function measureColumns(events, { from, length }, width) {
    const amounts = new Float64Array(width * ALL_LOOKS.length);
    for (
        let i = Math.max(indexAt(events, from), 0);
        i < events.length && events[i].start < from + length;
        i++
    ) {
        const left = Math.max(((events[i].start - from) / length) * width, 0);
        const right = Math.min(((events[i].end - from) / length) * width, width);
        for (let x = Math.floor(left); x < right; x++)
            for (const { look, share } of events[i].label.shares)
                amounts[x * ALL_LOOKS.length + look.index] +=
                    share * (Math.min(right, x + 1) - Math.max(left, x));
    }
    return amounts;
}

/* Returns how many of a column's pixels each look gets. `owed` carries the roundings along the row. */
function allot(amounts, height, owed) {
    const busy = amounts.reduce((total, part) => total + part, 0);
    amounts[LOOKS.idle.index] += Math.max(1 - busy, 0);
    const present = [];
    amounts.forEach((part, index) => {
        if (part < 1e-9) return;
        present.push({ index, pixels: 0 });
        owed[index] += (height * part) / Math.max(busy, 1);
    });
    for (let y = 0; y < height; y++) {
        let neediest = present[0];
        for (const entry of present) if (owed[entry.index] > owed[neediest.index]) neediest = entry;
        neediest.pixels++;
        owed[neediest.index]--;
    }
    return present;
}

/* Fills a canvas with rows {events, y, height}, in CSS pixels, for the window {from, length} of their
 * times. */
function paintRows(canvas, rows, window) {
    const context = fitCanvas(canvas);
    const { width } = canvas;
    const image = context.createImageData(width, canvas.height);
    const pixels = new Uint32Array(image.data.buffer);
    const inTile = (place) => Math.floor(place / devicePixelRatio) % TILE;
    for (const row of rows) {
        const [top, bottom] = [row.y, row.y + row.height].map((y) => Math.round(y * devicePixelRatio));
        const amounts = measureColumns(row.events, window, width);
        const owed = new Float64Array(ALL_LOOKS.length);
        for (let x = 0; x < width; x++) {
            const column = amounts.subarray(x * ALL_LOOKS.length, (x + 1) * ALL_LOOKS.length);
            let y = top;
            for (const { index, pixels: tall } of allot(column, bottom - top, owed))
                for (const end = y + tall; y < end; y++)
                    pixels[y * width + x] = ALL_LOOKS[index].pixels[inTile(y) * TILE + inTile(x)];
        }
    }
    context.putImageData(image, 0, 0);
}
