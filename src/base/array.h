/* Arrays that own their memory on the host. Views are in taihusim.h. */
#pragma once

#include "taihusim.h"

/* Bytes of one element on the host. */
gsize ts_type_size(TsType type);

/* A packed array of zeros, or NULL with an error if the host lacks the memory. */
TsArray *ts_matrix_new(TsType type, gint64 rows, gint64 columns, GError **error);
void ts_matrix_free(TsArray *matrix);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TsArray, ts_matrix_free)

/* Fails, naming `what`, if the host cannot spare this many bytes more. */
gboolean ts_host_can_hold(double bytes, const char *what, GError **error);

/* Copies between views of one type and shape. */
void ts_array_copy(const TsArray *to, const TsArray *from);
