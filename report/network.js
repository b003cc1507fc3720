/* The two levels of the fat tree, and how long the links of each are busy. */
/* global LOOKS, mostOf, eachRun, say, html, svg, svgText, figure, count, plural, seconds, bytes, percent,
   sum, largest, ticks, meters */
/* exported showNetwork, loadsOf */
"use strict";

const LINK_COLOUR = LOOKS.network.hatch;

/* Seconds of sending at full speed. A supernode's bytes are spread over all its uplinks. */
function loadsOf({ network, machine }) {
    const nodes = network.node_bytes.map((sent) => sent / machine["network-bandwidth"]);
    const uplinks = network.supernode_bytes.map(
        (sent) => sent / machine["network-bandwidth"] / machine.uplinks
    );
    return {
        nodes,
        uplinks,
        node: largest(nodes),
        uplink: largest(uplinks),
        most: largest([...nodes, ...uplinks]),
    };
}

/* A link is thickest if it is busy for `fullTime`. Of many supernodes, a few stand for all. */
function drawTree(run, loads, fullTime, width) {
    const { nodes } = run.result;
    const supernodes = Math.ceil(nodes / run.machine["supernode-nodes"]);
    const drawn = Math.min(supernodes, Math.floor(width / 110), 4);
    const leaves = Math.min(nodes, run.machine["supernode-nodes"], drawn === 1 ? 16 : 5);
    const pick = (values, share) => values[Math.min(Math.floor(share * values.length), values.length - 1)];
    const link = (path, time) =>
        svg("path", {
            d: path,
            fill: "none",
            stroke: time > 0 ? LINK_COLOUR : "#999",
            "stroke-width": 1 + 14 * Math.min(time / fullTime, 1),
            "stroke-dasharray": time > 0 ? "none" : 4,
        });
    const box = (x, y, wide, name) =>
        svg(
            "g",
            {},
            svg("rect", { x: x - wide / 2, y, width: wide, height: 32, rx: 6, class: "box" }),
            svgText(x, y + 21, "middle", name)
        );

    const [middle, room, shapes] = [width / 2, width / drawn, []];
    for (let i = 0; i < drawn; i++) {
        const x = room * (i + 0.5);
        shapes.push(
            link(`M${middle + ((x - middle) * 150) / width} 30L${x} 112`, pick(loads.uplinks, i / drawn))
        );
        for (let leaf = 0; leaf < leaves; leaf++) {
            const at = x + ((leaf + 0.5) / leaves - 0.5) * room * 0.92;
            const time = pick(loads.nodes, (i + leaf / leaves) / drawn);
            shapes.push(
                link(`M${x + (at - x) * 0.7} 138L${at} 202`, time),
                svg("rect", { x: at - 7, y: 200, width: 14, height: 14, class: "box" })
            );
        }
        shapes.push(box(x, 110, room * 0.92, "supernode"));
    }
    shapes.push(
        box(middle, 2, 180, "central switches"),
        svgText(middle, 238, "middle", `${plural(nodes, "node")} in ${plural(supernodes, "supernode")}`)
    );
    return { height: 246, shapes };
}

function drawLoads(times, scale, width) {
    const [left, roof, floor] = [76, 10, 110];
    const pitch = (width - left) / times.length;
    const y = (time) => floor - ((floor - roof) * time) / scale;
    const column = (time, i) =>
        svg("rect", {
            x: left + i * pitch,
            y: y(time),
            height: floor - y(time),
            width: pitch > 6 ? 0.85 * pitch : pitch + 0.3,
            fill: LINK_COLOUR,
        });
    const rule = (time) => [
        svg("path", { d: `M${left} ${y(time)}H${width}`, class: "grid" }),
        svgText(left - 6, y(time) + 5, "end", seconds(time)),
    ];
    return {
        height: floor + 8,
        shapes: [
            ...ticks(0, scale, 4).flatMap(rule),
            ...times.map(column),
            svg("path", { d: `M${left} ${roof}V${floor}H${width}`, class: "line" }),
        ],
    };
}

function showTree(run, panel) {
    const { machine, result } = run;
    const reaches = run.network.reach_bytes;
    const loads = loadsOf(run);
    if (loads.most === 0) {
        say(
            panel,
            `No message leaves its node, so the tree is idle. MPI moves ${bytes(reaches[0])} ` +
                "between the CGs of a node."
        );
        return;
    }
    const busiest = loads.uplink > loads.node ? "uplinks of a supernode are" : "link, a node's, is";
    say(
        panel,
        `Of MPI's ${bytes(sum(reaches))}, ${percent(reaches[2], sum(reaches))} leave their supernode. ` +
            `The most loaded ${busiest} busy for ${seconds(loads.most)}, ` +
            `${percent(loads.most, result.time.total_s)} of the run.`
    );

    /* Against the whole run, a light load looks light on any page. */
    const fullTime = mostOf((any) => Math.max(any.result.time.total_s, loadsOf(any).most));
    const [tree, bars] = [html("div", {}), html("div", {})];
    panel.append(html("div", { class: "pair" }, tree, bars));
    figure(tree, "The fat tree", (width) => drawTree(run, loads, fullTime, width));
    const levels = [
        ["Each supernode's uplinks are busy", loads.uplinks],
        ["Each node's link is busy", loads.nodes],
    ];
    for (const [title, times] of levels.filter(([, all]) => largest(all) > 0)) {
        bars.append(html("h3", {}, `${title}: up to ${seconds(largest(times))}`));
        figure(bars, title, (width) => drawLoads(times, fullTime, width));
    }
    const names = ["within a node", "within a supernode", "through the central switches"];
    panel.append(
        meters(
            "How far the bytes go",
            names.map((name, i) => ({ name, value: reaches[i], look: LOOKS.network })),
            bytes,
            mostOf((any) => sum(any.network.reach_bytes))
        ),
        html(
            "p",
            { class: "note" },
            `The ${count(machine["supernode-nodes"])} nodes of a full supernode share ` +
                `${plural(machine.uplinks, "uplink")}. A load is the time that the bytes sent upwards ` +
                `need at ${bytes(machine["network-bandwidth"])}/s a link, spread evenly over the uplinks. ` +
                `The axes end, and a line is thickest, at ${seconds(fullTime)}. Where a bar stands for ` +
                "several nodes, it shows the busiest."
        )
    );
}

/* A torus, a dragonfly or a deeper tree. Its links are not logged, so none is drawn. */
function showWhatIf({ network }, panel) {
    const [inside, ...leaving] = network.reach_bytes;
    say(panel, `The network is a what-if ${network.what_if}, whose links are not drawn.`);
    const rows = [
        { name: "within a node", value: inside, look: LOOKS.network },
        { name: "between nodes", value: sum(leaving), look: LOOKS.network },
    ];
    const scale = mostOf((any) => sum(any.network.reach_bytes));
    panel.append(meters("How far the bytes go", rows, bytes, scale));
}

function showNetwork() {
    const show = (run, panel) => (run.network.what_if ? showWhatIf : showTree)(run, panel);
    eachRun("network", ({ result }) => result.cgs > 1, show);
}
