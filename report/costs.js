/* Where the time and the bytes went. */
/* global LOOKS, mostOf, eachRun, say, html, count, seconds, bytes, round3, largest, meters, partsByKind */
/* exported showCosts */
"use strict";

/* k-means reads its samples. Other algorithms may read far more, such as a matrix of affinities. */
function describeTraffic(result) {
    const moved = `DMA moves ${bytes(result.bytes.dma)} in the run`;
    if (result.program || result.bytes.dma === 0) return `${moved}.`;
    const [held, what] = result.partition
        ? [result.n * result.d * (result.precision === "f32" ? 4 : 8), "of the samples"]
        : [result.cgs * result.memory.peak_bytes, "that the CGs hold at most"];
    return held > 0
        ? `${moved}, which is ${round3(result.bytes.dma / held)} times the ${bytes(held)} ${what}.`
        : `${moved}.`;
}

function showCosts() {
    const longest = mostOf(({ result }) => result.time.total_s);
    const mostBytes = mostOf(({ result }) => largest(Object.values(result.bytes)));
    eachRun(
        "costs",
        () => true,
        ({ result, spent, timeline }, panel) => {
            const phases = Object.entries(result.phases_s || {}).map(([name, value]) => ({
                name,
                value,
                look: LOOKS.kernel,
            }));
            say(panel, describeTraffic(result));
            panel.append(
                html(
                    "div",
                    { class: "pair" },
                    meters(
                        `Time of the busiest rank, number ${count(timeline.rank)}`,
                        partsByKind(spent).filter(({ look, value }) => look !== LOOKS.memory || value > 0),
                        seconds,
                        longest
                    ),
                    meters("Bytes moved in the whole machine", partsByKind(result.bytes), bytes, mostBytes),
                    phases.length > 0 ? meters("The same time, by phase", phases, seconds, longest) : ""
                )
            );
        }
    );
}
