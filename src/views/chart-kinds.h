/* Draws the curves of a chart as lines, bars, stacked bars or a map. */
#pragma once

#include "views/chart-frame.h"

/* The script of a chart that has values, until ts_drawing_finish(). Its text keeps its size at any width. */
TsDrawing *ts_chart_draw(const TsFigure *chart, double width_in);
