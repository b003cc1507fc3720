/* What changed from run A to run B: first what was asked for, and then what came of it. */
/* global TIMES, LOOKS, runs, $, html, table, count, round3, seconds, bytes, bestOf, listOf, settingsOf,
   ratioWords, editsBetween, TIME_WORDS */
/* exported showChanges */
"use strict";

/* ---- What was asked for ---- */

/* Constants carry no unit here, so it is told from the key. */
function constantText(key, value) {
    if (/bandwidth$/.test(key)) return `${bytes(value)}/s`;
    if (/-clock$/.test(key)) return `${value / 1e9}\u00a0GHz`;
    if (/^(ldm|memory|mpe-cache|register-message|dma-transaction|mpi-eager-limit)$/.test(key))
        return `${count(value)}\u00a0B`;
    return value > 0 && value < 1e-3 ? seconds(value) : String(value);
}

/* Each of a run's settings, from its name to its text. */
function settingsByName(run) {
    const { result, machine } = run;
    const job = {
        algorithm: result.algorithm,
        strategy: result.strategy,
        program: result.program,
        arguments: run.options.arguments,
        data: run.source,
        n: result.n,
        d: result.d,
        k: result.k,
        precision: result.precision,
        nodes: result.nodes,
        CGs: result.cgs,
    };
    const others = settingsOf(run).filter((setting) => !/^--(set|schedule) /.test(setting));
    return new Map([
        ...Object.entries(job)
            .filter(([, value]) => value)
            .map(([name, value]) => [name, typeof value === "number" ? count(value) : value]),
        ["options", others.join(" ") || "none"],
        ...Object.entries(result.schedule || {}).map(([key, value]) => [`schedule: ${key}`, String(value)]),
        ...Object.entries(machine).map(([key, value]) => [`machine: ${key}`, constantText(key, value)]),
    ]);
}

/* A constant that only one release knows is no change of the machine. */
function changedSettings() {
    const [first, second] = runs.map(settingsByName);
    const bothKnow = (name) => !/^(machine|schedule):/.test(name) || (first.has(name) && second.has(name));
    return [...new Set([...first.keys(), ...second.keys()])]
        .filter((name) => first.get(name) !== second.get(name) && bothKnow(name))
        .map((name) => [name, first.get(name) || "none", second.get(name) || "none"]);
}

/* ---- What came of it ---- */

const OUTCOMES = [
    ["time in all", ({ result }) => result.time.total_s, seconds],
    ["an iteration", ({ result }) => result.time.iteration_s, seconds],
    ["iterations", ({ result }) => result.iterations, count],
    ...TIMES.map((kind) => [TIME_WORDS[kind], ({ spent }) => spent[kind], seconds]),
    ...["dma", "register", "network"].map((kind) => [
        `bytes: ${LOOKS[kind].name}`,
        ({ result }) => result.bytes[kind],
        bytes,
    ]),
    ["LDM in use", ({ result }) => result.ldm.peak_bytes, bytes],
    ["inertia", ({ result }) => result.inertia, round3],
    ["findings of --check", ({ result }) => result.findings && result.findings.length, count],
];

function changedOutcomes() {
    return OUTCOMES.map(([name, measure, format]) => [name, runs.map(measure), format])
        .filter(([, values]) => values.every(Number.isFinite) && values.some((value) => value > 0))
        .map(([name, values, format]) => [name, ...values.map(format), ratioWords(...values)]);
}

function describeTimes() {
    const [first, second] = runs.map(({ spent }) => spent);
    const kind = bestOf(TIMES, (key) => Math.abs(second[key] - first[key]));
    if (first[kind] === second[kind]) return "Every kind of time is the same.";
    const [before, after] = [seconds(first[kind]), seconds(second[kind])];
    return `The largest change is in ${TIME_WORDS[kind]}, from ${before} to ${after}.`;
}

function showChanges() {
    if (runs.length < 2) return;
    const [settings, edits] = [changedSettings(), editsBetween(...runs)];
    const names = [
        ...(edits.length > 0 ? ["the source"] : []),
        ...settings.map(([name]) => name.replace(/.*: /, "")),
    ];
    const differences =
        names.length > 5 ? [...names.slice(0, 4), `${names.length - 4} more settings`] : names;
    const titled = (id, title, content) => html("div", { id }, html("h3", {}, title), content);
    $("#changes").hidden = false;
    $("#changes").append(
        html(
            "p",
            { class: "lead" },
            names.length > 0
                ? `The runs differ in ${listOf(differences)}. `
                : "The runs have the same settings. ",
            describeTimes()
        ),
        html(
            "div",
            { class: "pair" },
            titled("outcomes", "What came of it", table(["", "A", "B", "change"], changedOutcomes())),
            settings.length > 0
                ? titled("settings", "The settings that differ", table(["", "A", "B"], settings))
                : ""
        ),
        ...edits
    );
}
