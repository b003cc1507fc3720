/* Samples from a file: text, an array, a sparse matrix or an image, packed or not. docs/data.md has the
 * rules. */
#pragma once

#include "taihusim.h"

#define TS_MAX_SAMPLES ((gint64)G_MAXINT32)
#define TS_MAX_COLUMNS ((gint64)1 << 24)
#define TS_MAX_LINE_BYTES ((gint64)1 << 26)

#define TS_FORMAT_NAMES "table|arff|mtx|edges|libsvm|npy|idx|fvecs|ivecs|bvecs|png|jpeg|tiff"

/* To an option of yes or no. */
typedef enum {
    TS_ANSWER_NONE,
    TS_ANSWER_YES,
    TS_ANSWER_NO,
} TsAnswer;

typedef struct {
    TsArray *samples;
    /* With keep_sparse, a square sparse matrix as TS_F64 rows of (row, column, value), numbered from 0 and
     * sorted; `samples` then has a row for each of its rows, and no columns. Otherwise NULL. */
    TsArray *entries;
    TsArray *scaling;        /* the means and deviations that were applied, as in scaling.h; or NULL */
    GArray *dropped;         /* of gint64: the rows left out for a missing value, rising, from 0 */
    gboolean labels_dropped; /* those rows keep their places among the labels, as -1 */
    GStrv column_names;      /* one for each column of `samples`, in UTF-8; or NULL */
    GArray *features;        /* of gint64: where the file has each of those columns, from 0; or NULL */
    gint64 file_columns;
    TsArray *truth;                       /* n x 1 TS_I32, numbered from 0; or NULL */
    GPtrArray *notices;                   /* of char *: what the reader decided, which the user should know */
    int image_width, image_height, patch; /* 0 if not an image */
    char *filter;                         /* that smoothed it; or NULL */
    /* These are centroids with a legend. Their scaling, names, features, patch and filter are those of the
     * data that they came from. */
    gboolean has_legend;
    double agreement; /* with a legend: the share of that data that is nearest to its own centroid; or NaN */
} TsDataset;

typedef struct {
    TsType type;        /* TS_F32 or TS_F64 */
    gboolean may_widen; /* the samples are TS_F64 after all, if f32 cannot tell them apart */
    gboolean
        verbatim;     /* centroids or weights: no row or column of numbers is left out, and a legend counts */
    const char *drop; /* columns to leave out: names, numbers from 1 or ranges, with commas between */
    const char *keep; /* likewise, columns that are features whatever they look like */
    TsAnswer header,
        totals;          /* whether the first line is a header; whether rows named or summed as totals are */
    char decimal_mark;   /* '.', ',' or 0 */
    const char *missing; /* NULL, "error", "skip", "drop", "mean" or "keep" */
    const char *truth_column; /* holds each sample's class, and is no feature */
    const char *truth_path;   /* a file of one class a sample, counting those that --missing drops */
    int patch;                /* a sample is a block of patch x patch pixels; 0 or 1 for a pixel */
    const char *filter;       /* NULL, "gaussian" or "median" */
    const char *format;       /* one of TS_FORMAT_NAMES, or NULL to go by the file's signature or name */
    gboolean keep_sparse;     /* Matrix Market and lists of edges are not made dense */
    gboolean standardize;     /* each column gets a mean of 0 and a deviation of 1 */
    const TsArray *scaling; /* with `standardize`: another dataset's `scaling`, in place of the file's own */
    const TsDataset *like;  /* its columns are taken, in its order; or NULL */
} TsReadOptions;

/* A `path` of "-" is standard input. Every sample is finite, and there is at least one. */
TsDataset *ts_dataset_read(const char *path, const TsReadOptions *options, GError **error);
/* One with no samples yet. */
TsDataset *ts_dataset_new(void);
void ts_dataset_free(TsDataset *dataset);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TsDataset, ts_dataset_free)
