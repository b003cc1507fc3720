/* A sweep's plots, and the pictures that its points made. */
#pragma once

#include "study/sweep/sweep.h"

/* Of char *: a <figure> for each plot that has been drawn, and then for each PNG or SVG among the outputs of
 * the first points. The map of an image comes with the original and a key. */
GPtrArray *ts_pictures(TsSweep *sweep);
