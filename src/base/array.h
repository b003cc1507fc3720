/* Arrays that own their memory on the host. Views are in taihusim.h. */
#pragma once

#include <taihusim/host.h>

/* A packed array of zeros, or NULL with an error if the host lacks the memory. */
TsArray *ts_matrix_new(TsType type, gint64 rows, gint64 columns, GError **error);
void ts_matrix_free(TsArray *matrix);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TsArray, ts_matrix_free)

/* Fills a view with zeros, or with no candidate. */
void ts_array_clear(const TsArray *array);
