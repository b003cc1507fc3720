/* Where the time and the bytes went. */
/* global LOOKS, mostOf, eachRun, say, html, count, seconds, bytes, round3, largest, meters, partsByKind */
/* exported showCosts */
"use strict";

function describeTraffic(result) {
    const data = result.n * result.d * (result.precision === "f32" ? 4 : 8);
    if (!(data > 0)) return `DMA moves ${bytes(result.bytes.dma)} in the run.`;
    return (
        `The samples are ${bytes(data)}. DMA moves ${bytes(result.bytes.dma)} in the run, ` +
        `which is ${round3(result.bytes.dma / data)} times as much.`
    );
}

function showCosts() {
    const longest = mostOf(({ result }) => result.time.total_s);
    const mostBytes = mostOf(({ result }) => largest(Object.values(result.bytes)));
    eachRun(
        "costs",
        () => true,
        ({ result, timeline }, panel) => {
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
                        partsByKind(result.breakdown_s),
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
