/* Draws the curves of a chart as lines, bars, stacked bars or a map. */
#pragma once

#include "study/sweep/chart-frame.h"

/* The script of a chart that has values. Its text keeps its size at any width. */
TsDrawing *ts_chart_draw(const TsChart *chart, double width_in);
