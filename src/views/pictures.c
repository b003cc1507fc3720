/* The table of outputs that are drawn, with the result array that each one shows. */
#include "views/pictures.h"

#include "io/output.h"
#include "views/cluster-plots.h"
#include "views/plot.h"

static gboolean write_map(const char *path, const TsSubject *subject, GError **error)
{
    return ts_segmented_write(path, subject->dataset, subject->array, error);
}

static gboolean write_scatter(const char *path, const TsSubject *subject, GError **error)
{
    return ts_scatter_write(path, subject->dataset, subject->array, subject->title, error);
}

static gboolean write_dendrogram(const char *path, const TsSubject *subject, GError **error)
{
    return ts_dendrogram_write(path, subject->array, subject->k, error);
}

static gboolean write_bannerplot(const char *path, const TsSubject *subject, GError **error)
{
    return ts_bannerplot_write(path, subject->array, subject->k, error);
}

const TsPicture *ts_picture_find(const char *name)
{
    static const TsPicture pictures[] = {
        {.name = "segmented", .array = "labels", .check = ts_output_check, .write = write_map},
        {.name = "plot", .array = "labels", .check = ts_plot_check, .write = write_scatter},
        {.name = "dendrogram", .array = "linkage", .check = ts_plot_check, .write = write_dendrogram},
        {.name = "bannerplot", .array = "linkage", .check = ts_plot_check, .write = write_bannerplot},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(pictures); i++)
        if (g_str_equal(pictures[i].name, name))
            return &pictures[i];
    return NULL;
}
