/* The two levels of the fat tree, and how long the links of each are busy. */
/* global run, result, LOOKS, $, html, svg, say, count, plural, seconds, bytes, percent, sum, meters */
"use strict";

const tree = {
    width: run.machine["supernode-nodes"],
    uplinks: run.machine.uplinks,
    supernodes: Math.ceil(result.nodes / run.machine["supernode-nodes"]),
    /* Seconds of sending at full speed. A supernode's bytes are spread over all its uplinks. */
    nodeTimes: run.network.node_bytes.map((sent) => sent / run.machine["network-bandwidth"]),
    uplinkTimes: run.network.supernode_bytes.map(
        (sent) => sent / run.machine["network-bandwidth"] / run.machine.uplinks),
};

/* A link is as thick as it is busy. Of many supernodes, a few stand for all. */
function drawTree(most) {
    const drawn = Math.min(tree.supernodes, 4);
    const leaves = Math.min(result.nodes, drawn === 1 ? 16 : 5);
    const pick = (values, share) => values[Math.min(Math.floor(share * values.length), values.length - 1)];
    const link = (path, time, scale) => svg("path", {
        d: path, fill: "none", stroke: time > 0 ? "#7d2456" : "#999",
        "stroke-width": time > 0 ? 1.5 + (scale * time) / most : 1.5,
        "stroke-dasharray": time > 0 ? "none" : 4,
    });
    const box = (x, y, width, name) => svg("g", {},
        svg("rect", { x: x - width / 2, y, width, height: 40, rx: 6, class: "box" }),
        svg("text", { x, y: y + 27, class: "middle" }, name));

    const picture = svg("svg", { viewBox: "0 0 560 330", role: "img", "aria-label": "The fat tree" });
    const room = 560 / drawn;
    for (let i = 0; i < drawn; i++) {
        const x = room * (i + 0.5);
        picture.append(link(`M${280 + (x - 280) / 3} 38L${x} 152`, pick(tree.uplinkTimes, i / drawn), 12));
        for (let leaf = 0; leaf < leaves; leaf++) {
            const at = x + ((leaf + 0.5) / leaves - 0.5) * room * 0.92;
            const time = pick(tree.nodeTimes, (i + leaf / leaves) / drawn);
            picture.append(link(`M${x + (at - x) * 0.7} 188L${at} 272`, time, 12),
                svg("rect", { x: at - 9, y: 270, width: 18, height: 18, class: "box" }));
        }
        picture.append(box(x, 150, room * 0.92, "supernode"));
    }
    picture.append(box(280, 2, 240, "central switches"), svg("text", { x: 280, y: 320, class: "middle" },
        `${plural(result.nodes, "node")} in ${plural(tree.supernodes, "supernode")}`));
    return picture;
}

function drawLoads(title, times, most) {
    const width = 556 / times.length;
    return [html("h3", {}, `${title}: up to ${seconds(Math.max(...times))}`),
        svg("svg", { viewBox: "0 0 560 112", role: "img", "aria-label": title },
            ...times.map((time, i) => svg("rect", { x: 2 + i * width, y: 110 - (108 * time) / most,
                width: width * (width > 6 ? 0.85 : 1.05), height: (108 * time) / most, fill: "#7d2456" })),
            svg("path", { d: "M1 0V111H560", class: "line" }))];
}

function showNetwork() {
    const reaches = run.network.reach_bytes;
    const [node, uplink] = [Math.max(...tree.nodeTimes), Math.max(...tree.uplinkTimes)];
    const most = Math.max(node, uplink);
    if (most === 0) {
        say("network", `No message leaves its node, so the tree is idle. MPI moves ${bytes(reaches[0])} ` +
            "between the CGs of a node.");
        return;
    }
    say("network", `Of MPI's ${bytes(sum(reaches))}, ${percent(reaches[2], sum(reaches))} leave their ` +
        `supernode. The most loaded ${uplink > node ? "uplinks of a supernode are" : "link, a node's, is"} ` +
        `busy for ${seconds(most)}, ${percent(most, result.time.total_s)} of the run.`);
    const names = ["within a node", "within a supernode", "through the central switches"];
    $("#network").append(
        html("div", { class: "pair" }, drawTree(most), html("div", {},
            ...(uplink > 0 ? drawLoads("Each supernode's uplinks are busy", tree.uplinkTimes, most) : []),
            ...drawLoads("Each node's link is busy", tree.nodeTimes, most))),
        meters("How far the bytes go",
            names.map((name, i) => ({ name, value: reaches[i], look: LOOKS.network })), bytes),
        html("p", { class: "note" }, `The ${count(tree.width)} nodes of a full supernode share ` +
            `${plural(tree.uplinks, "uplink")}. A load is the time that the bytes sent upwards need at ` +
            `${bytes(run.machine["network-bandwidth"])}/s a link, spread evenly over the uplinks. ` +
            "Where a bar stands for several nodes, it shows the busiest."));
}

showNetwork();
