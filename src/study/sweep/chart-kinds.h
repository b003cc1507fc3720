/* Draws the curves of a chart as lines, bars, stacked bars or a map. */
#pragma once

#include "study/sweep/curves.h"

/* Makes the chart's script. */
void ts_chart_draw(TsChart *chart);
