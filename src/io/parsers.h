/* Each format's own functions, as a TsFormat names them. */
#pragma once

#include "io/images/pixels.h"
#include "io/reader.h"

/* The window holds at least this much of a text file when its signature is looked for. */
#define TS_TEXT_SIGNATURE_BYTES (1 << 18)

gboolean ts_read_table(TsReader *reader, GError **error);

gboolean ts_is_arff(const TsSource *source);
gboolean ts_read_arff(TsReader *reader, GError **error);

gboolean ts_is_libsvm(const TsSource *source);
gboolean ts_read_libsvm(TsReader *reader, GError **error);

gboolean ts_is_matrix_market(const TsSource *source);
gboolean ts_read_matrix_market(TsReader *reader, GError **error);

gboolean ts_is_edge_list(const TsSource *source);
gboolean ts_has_edge_header(const TsSource *source);
gboolean ts_read_edge_list(TsReader *reader, GError **error);

gboolean ts_is_npy(const TsSource *source);
gboolean ts_read_npy(TsReader *reader, GError **error);

gboolean ts_is_idx(const TsSource *source);
gboolean ts_read_idx(TsReader *reader, GError **error);

gboolean ts_read_fvecs(TsReader *reader, GError **error);
gboolean ts_read_ivecs(TsReader *reader, GError **error);
gboolean ts_read_bvecs(TsReader *reader, GError **error);

gboolean ts_is_png(const TsSource *source);
TsPixels *ts_decode_png(TsSource *source, GPtrArray *notices, GError **error);

gboolean ts_is_jpeg(const TsSource *source);
TsPixels *ts_decode_jpeg(TsSource *source, GPtrArray *notices, GError **error);

gboolean ts_is_tiff(const TsSource *source);
TsPixels *ts_decode_tiff(TsSource *source, GPtrArray *notices, GError **error);
