/* Where the time and the bytes went, and the roofline. */
/* global run, result, timeline, KINDS, LOOKS, $, html, svg, say, count, seconds, bytes, rate, percent,
   round3, meters */
"use strict";

function showCosts() {
    const partsOf = (amounts) => KINDS.filter((kind) => kind in amounts)
        .map((kind) => ({ name: LOOKS[kind].name, value: amounts[kind], look: LOOKS[kind] }));
    const data = result.n * result.d * (result.precision === "f32" ? 4 : 8);
    say("costs", `The samples are ${bytes(data)}. DMA moves ${bytes(result.bytes.dma)} in the run, ` +
        `which is ${round3(result.bytes.dma / data)} times as much.`);
    $("#costs .pair").append(
        meters(`Time of the busiest rank, number ${count(timeline.rank)}`,
            partsOf(result.breakdown_s), seconds),
        meters("Bytes moved in the whole machine", partsOf(result.bytes), bytes));
    const phases = Object.entries(result.phases_s || {});
    if (phases.length > 0)
        $("#costs .pair").append(meters("The same time, by phase",
            phases.map(([name, value]) => ({ name, value, look: LOOKS.kernel })), seconds));
}

/* Both axes are logarithmic. The rates are those of one CG. */
function drawRoofline(peak, bandwidth, intensity, reached) {
    const [left, right, roof, floor] = [140, 1080, 20, 400];
    const ridge = peak / bandwidth;
    const decades = (low, high) => [Math.floor(Math.log10(low)), Math.ceil(Math.log10(high))];
    const across = decades(Math.min(intensity / 2, ridge / 20), Math.max(2 * intensity, 10 * ridge));
    const up = decades(Math.min(reached / 2, bandwidth * 10 ** across[0]), 1.5 * peak);
    const scale = ([low, high], from, to) => (value) =>
        from + ((Math.log10(value) - low) / (high - low)) * (to - from);
    const [x, y] = [scale(across, left, right), scale(up, floor, roof)];
    const text = (atX, atY, style, words) => svg("text", { x: atX, y: atY, class: style }, words);
    const powers = ([low, high]) => Array.from({ length: high - low + 1 }, (_, i) => 10 ** (low + i));

    const [startX, startY] = [left, y(bandwidth * 10 ** across[0])];
    const slope = (Math.atan2(y(peak) - startY, x(ridge) - startX) * 180) / Math.PI;
    const halfway = [(startX + x(ridge)) / 2, (startY + y(peak)) / 2];
    const bound = Math.min(peak, bandwidth * intensity);
    const onLeft = x(intensity) > 760;
    return svg("svg", { viewBox: "0 0 1120 470", role: "img", "aria-label": "Roofline" },
        ...powers(across).flatMap((value) => [
            svg("path", { d: `M${x(value)} ${roof}V${floor}`, class: "grid" }),
            text(x(value), floor + 26, "middle", value >= 1 ? count(value) : value.toPrecision(1))]),
        ...powers(up).flatMap((value) => [
            svg("path", { d: `M${left} ${y(value)}H${right}`, class: "grid" }),
            text(left - 10, y(value) + 7, "end", rate(value).replace(/\.0+/, ""))]),
        text((left + right) / 2, floor + 60, "middle", "flops for each byte of DMA"),
        svg("path", { d: `M${startX} ${startY}L${x(ridge)} ${y(peak)}H${right}`, class: "line",
            style: "stroke-width: 5" }),
        text(right - 8, y(peak) - 12, "end halo", `peak of a CG, ${rate(peak)}`),
        svg("g", { transform: `translate(${halfway}) rotate(${slope})` },
            text(0, -14, "middle halo", `DMA, ${bytes(bandwidth)}/s`)),
        svg("path", { d: `M${x(intensity)} ${y(reached)}V${y(bound)}`, class: "line",
            "stroke-dasharray": 5 }),
        svg("circle", { cx: x(intensity), cy: y(reached), r: 12, fill: LOOKS.dma.fill, stroke: "#000",
            "stroke-width": 3 }),
        text(x(intensity) + (onLeft ? -18 : 18), y(reached) + 22, `strong halo ${onLeft ? "end" : ""}`,
            `this run, ${rate(reached)} a CG`));
}

function showRoofline() {
    if (!(result.flops > 0 && result.bytes.dma > 0)) {
        say("roofline", "The CPEs computed no distances, so there is no point to plot.");
        return;
    }
    const [peak, bandwidth] = [result.peak.flops_per_s / result.cgs, run.machine["dma-bandwidth"]];
    const intensity = result.flops / result.bytes.dma;
    const reached = result.flops / result.time.total_s / result.cgs;
    const bound = Math.min(peak, bandwidth * intensity);
    say("roofline", `At ${round3(intensity)} flops for each byte of DMA, ` +
        `${bound < peak ? "bandwidth" : "arithmetic"} limits a CG to ${rate(bound)}. ` +
        `The run reaches ${percent(reached, bound)} of that.`);
    $("#roofline").append(drawRoofline(peak, bandwidth, intensity, reached), html("p", { class: "note" },
        "Only the flops of distances and dot products count: two for each term."));
}

showCosts();
showRoofline();
