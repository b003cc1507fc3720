/* Makes and frees a dataset. load.c fills it. */
#include "io/dataset.h"

#include "base/array.h"

TsDataset *ts_dataset_new(void)
{
    TsDataset *dataset = g_new0(TsDataset, 1);
    dataset->notices = g_ptr_array_new_with_free_func(g_free);
    dataset->dropped = g_array_new(FALSE, FALSE, sizeof(gint64));
    return dataset;
}

void ts_dataset_free(TsDataset *dataset)
{
    if (dataset == NULL)
        return;
    ts_matrix_free(dataset->samples);
    ts_matrix_free(dataset->truth);
    ts_matrix_free(dataset->scaling);
    ts_matrix_free(dataset->entries);
    g_array_unref(dataset->dropped);
    g_clear_pointer(&dataset->features, g_array_unref);
    g_free(dataset->filter);
    g_strfreev(dataset->column_names);
    g_ptr_array_unref(dataset->notices);
    g_free(dataset);
}
