/* The rate of one CG against the limits that its arithmetic and its DMA set. Both axes are logarithmic. */
/* global LOOKS, runs, eachRun, say, svg, svgText, figure, numbers, count, bytes, rate, percent, round3,
   limitsOf, TIME_WORDS */
/* exported showRoofline */
"use strict";

const hasPoint = ({ result }) => result.flops > 0 && result.bytes.dma > 0;

function pointOf({ result, machine }) {
    const [peak, bandwidth] = [result.peak.flops_per_s / result.cgs, machine["dma-bandwidth"]];
    const intensity = result.flops / result.bytes.dma;
    return {
        peak,
        bandwidth,
        intensity,
        ridge: peak / bandwidth,
        bound: Math.min(peak, bandwidth * intensity),
        reached: result.flops / result.time.total_s / result.cgs,
    };
}

/* An axis over the whole decades that hold these values. */
function decades(values, from, to) {
    const [low, high] = [
        Math.floor(Math.log10(Math.min(...values))),
        Math.ceil(Math.log10(Math.max(...values))),
    ];
    return {
        powers: numbers(high - low + 1).map((i) => 10 ** (low + i)),
        at: (value) => from + ((Math.log10(value) - low) / (high - low)) * (to - from),
    };
}

function drawRoofline(run, width) {
    const [left, right, roof, floor] = [98, width - 28, 26, Math.min(0.7 * width, 340)];
    const all = runs.filter(hasPoint).map(pointOf);
    const x = decades(
        all.flatMap((one) => [one.intensity / 2, one.ridge / 20, 2 * one.intensity, 10 * one.ridge]),
        left,
        right
    );
    const y = decades(
        all.flatMap((one) => [one.reached / 2, one.bandwidth * x.powers[0], 1.2 * one.peak]),
        floor,
        roof
    );
    const { peak, bandwidth, intensity, ridge, bound, reached } = pointOf(run);
    const [startY, ridgeX, peakY] = [y.at(bandwidth * x.powers[0]), x.at(ridge), y.at(peak)];
    const [atX, atY] = [x.at(intensity), y.at(reached)];
    const slope = (Math.atan2(peakY - startY, ridgeX - left) * 180) / Math.PI;
    const every = (axis, room) => Math.ceil(room / Math.abs(axis.at(10) - axis.at(1)));
    const isRight = atX > (left + right) / 2;
    const shapes = [
        ...x.powers.flatMap((value, i) => [
            svg("path", { d: `M${x.at(value)} ${roof}V${floor}`, class: "grid" }),
            i % every(x, 52)
                ? ""
                : svgText(
                      x.at(value),
                      floor + 20,
                      "middle",
                      value >= 1 ? count(value) : value.toPrecision(1)
                  ),
        ]),
        ...y.powers.flatMap((value, i) => [
            svg("path", { d: `M${left} ${y.at(value)}H${right}`, class: "grid" }),
            i % every(y, 18)
                ? ""
                : svgText(left - 6, y.at(value) + 5, "end", rate(value).replace(/\.0+/, "")),
        ]),
        svgText((left + right) / 2, floor + 42, "middle", "flops for each byte of DMA"),
        svg("path", {
            d: `M${left} ${startY}L${ridgeX} ${peakY}H${right}`,
            class: "line",
            style: "stroke-width: 4",
        }),
        svgText(right - 4, peakY - 9, "end halo", `peak, ${rate(peak)}`),
        svg(
            "g",
            { transform: `translate(${left} ${startY}) rotate(${slope})` },
            svgText(14, -9, "halo", `DMA, ${bytes(bandwidth)}/s`)
        ),
        svg("path", { d: `M${atX} ${atY}V${y.at(bound)}`, class: "line", "stroke-dasharray": 5 }),
        svg("circle", { cx: atX, cy: atY, r: 9, fill: LOOKS.dma.fill, stroke: "#000", "stroke-width": 2 }),
        svgText(
            atX + (isRight ? -8 : 8),
            atY + (atY > floor - 34 ? -14 : 26),
            `strong halo ${isRight ? "end" : ""}`,
            rate(reached)
        ),
    ];
    return { height: floor + 50, shapes };
}

/* The roof is what would limit a run whose loops reached the peak, and hid all else. So it need not be of the
 * kind of time that the heading names. */
function describeRoofline(run) {
    const { peak, intensity, bound, reached } = pointOf(run);
    const [limit] = limitsOf(run);
    const roof = bound < peak ? "dma" : "compute";
    const total = run.result.time.total_s;
    const inLoops = (reached * total) / run.spent.compute;
    const loops = `, as its loops reach only ${percent(inLoops, peak)} of the peak`;
    return (
        `At ${round3(intensity)} flops for each byte of DMA, ` +
        `${roof === "dma" ? "bandwidth" : "arithmetic"} would limit a CG to ${rate(bound)}. ` +
        `The run reaches ${percent(reached, bound)} of that.` +
        (limit === roof
            ? ""
            : ` It is held below that roof by ${TIME_WORDS[limit]}, which takes ` +
              `${percent(run.spent[limit], total)} of the time${limit === "compute" ? loops : ""}.`)
    );
}

function showRoofline() {
    eachRun("roofline", hasPoint, (run, panel) => {
        say(panel, describeRoofline(run));
        figure(panel, "Roofline", (width) => drawRoofline(run, width));
    });
}
