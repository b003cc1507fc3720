/* Draws the sections. One that others lead to comes before them. */
/* global $, html, showHeadline, showChanges, showSources, showPipelines, showCut, showReplays, showLdm,
   showTimelines, showCosts, showRoofline, showNetwork, showClusters */
"use strict";

showHeadline();
showChanges();
showSources();
showPipelines();
showCut();
showReplays();
showLdm();
showTimelines();
showCosts();
showRoofline();
showNetwork();
showClusters();
for (const { id, dataset } of document.querySelectorAll("section:not([hidden])"))
    $("nav").append(html("a", { href: `#${id}` }, dataset.name));
