/* The formats that ts_dataset_read() chooses among. A new one is a file and a row in dataset.c. */
#pragma once

#include "io/reader.h"

gboolean ts_read_table(TsReader *reader, GError **error);

gboolean ts_is_npy(const TsSource *source);
gboolean ts_read_npy(TsReader *reader, GError **error);

gboolean ts_is_idx(const TsSource *source);
gboolean ts_read_idx(TsReader *reader, GError **error);

gboolean ts_is_image(const TsSource *source);
gboolean ts_read_image(TsReader *reader, GError **error);
