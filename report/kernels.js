/* The kernels of the busiest CG: which of them take the time, and how busy they keep the memory
 * controller. */
/* global PART, LOOKS, numbers, sum, bestOf, eventAt */
/* exported heaviestLaunch, controllerIn */
"use strict";

const lengthOf = ({ start, end }) => end - start;
const isSimulated = ({ label }) => label.origin === "simulated";
const timeOfLook = (event, { index }) =>
    lengthOf(event) * sum(event.label.shares.map(({ look, share }) => (look.index === index ? share : 0)));

/* Each kernel's time in the run, or only that of one `look`. The log lacks folded rounds, but phases_s has
 * them, so a launch counts as many times as its phase is longer than what the log shows of that phase. */
function timesByKernel(run, look) {
    const phaseOf = ({ start, end }) => {
        const phase = eventAt(run.eventsOf(PART.phases), (start + end) / 2);
        return phase && phase.label.name;
    };
    const add = (totals, key, time) => totals.set(key, (totals.get(key) || 0) + time);
    const [logged, times] = [new Map(), new Map()];
    for (const event of run.eventsOf(PART.rank))
        if (isSimulated(event) || timeOfLook(event, LOOKS.network) > lengthOf(event) / 2)
            add(logged, phaseOf(event), lengthOf(event));
    for (const event of run.eventsOf(PART.rank).filter((one) => isSimulated(one) && one.label.sum_of)) {
        const repeats = (run.result.phases_s || {})[phaseOf(event)] / logged.get(phaseOf(event)) || 1;
        add(times, event.label.name, repeats * (look ? timeOfLook(event, look) : lengthOf(event)));
    }
    return times;
}

/* The longest launch that is shown of the kernel with the most such time; undefined if none is shown. */
function heaviestLaunch(run, look) {
    const times = timesByKernel(run, look);
    const shown = run.eventsOf(PART.kernels).filter(isSimulated);
    const heaviest = bestOf(shown, ({ label }) => times.get(label.name) || 0);
    const own = shown.filter(({ label }) => label.name === heaviest.label.name);
    const longest = bestOf(own, lengthOf);
    return own.find((launch) => lengthOf(launch) > 0.999 * lengthOf(longest));
}

/* The share of a launch for which the controller is `busy`, and the share of its bandwidth that the requests
 * reach while it serves them, their `efficiency`. What was folded or left out is taken to go on as the later
 * half of the stretch before it did, since the earlier half may hold the kernel's first loads. */
function controllerIn(run, { start, end }) {
    const within = (part) => run.eventsOf(part).filter((event) => event.end > start && event.start < end);
    const requests = within(PART.controller).filter(isSimulated);
    const busyIn = (from, to) =>
        sum(requests.map((one) => Math.max(Math.min(one.end, to) - Math.max(one.start, from), 0)));
    const gaps = bestOf(
        numbers(64).map((cpe) => within(cpe).filter((event) => !isSimulated(event))),
        (own) => sum(own.map(lengthOf))
    );
    const served = busyIn(start, end);
    let [busy, from, pace] = [served, start, 0];
    for (const gap of gaps) {
        const half = (gap.start - from) / 2;
        if (half > 0) pace = busyIn(from + half, gap.start) / half;
        busy += pace * lengthOf(gap);
        from = gap.end;
    }
    return {
        busy: Math.min(busy / (end - start), 1),
        efficiency: sum(requests.map(({ label }) => label.bytes)) / served / run.machine["dma-bandwidth"],
    };
}
