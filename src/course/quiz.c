/* Random samples of small whole numbers. Their distances and sums are exact in f32, in any order and in the
 * expanded form, so a right answer has no rounding to be forgiven. */
#include "course/quiz.h"

#include <math.h>

#include "base/text.h"

#define LEVELS 16

GBytes *ts_quiz_make(const TsLab *lab, guint64 seed)
{
    gint64 count = (lab->k + lab->ranks * lab->n) * lab->d;
    float *values = g_new(float, count);
    for (gint64 i = 0; i < count; i++)
        values[i] = (float)floor(LEVELS * ts_random(seed, 0, i));
    return g_bytes_new_take(values, count * sizeof(float));
}

typedef struct {
    const TsLab *lab;
    const float *centroids, *samples;
    const char *answer; /* for each rank, its labels and its table */
    double *table;      /* the right one, for the program's own labels */
} Judge;

static gint64 table_values(const TsLab *lab)
{
    return lab->k * lab->d + lab->k;
}

static gint64 answer_bytes(const TsLab *lab, gint64 ranks)
{
    return ranks * (lab->n * (gint64)sizeof(gint32) + table_values(lab) * (gint64)sizeof(float));
}

static const gint32 *labels_of(const Judge *judge, gint64 rank)
{
    return (gconstpointer)(judge->answer + answer_bytes(judge->lab, rank));
}

static char *of_rank(const TsLab *lab, gint64 rank, const char *fault)
{
    return lab->ranks > 1 ? g_strdup_printf("on rank %d, %s", (int)rank, fault) : g_strdup(fault);
}

static float distance(const Judge *judge, const float *x, gint64 centroid)
{
    const float *c = judge->centroids + centroid * judge->lab->d;
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (gint64 u = 0; u < judge->lab->d; u++)
        sum += (x[u] - c[u]) * (x[u] - c[u]);
    return sum;
}

static char *judge_label(const Judge *judge, const float *x, gint64 sample, gint32 label)
{
    if (label < 0 || label >= judge->lab->k)
        return g_strdup_printf("labels[%d] is %d, which is no centroid's number", (int)sample, label);
    float own = distance(judge, x, label);
    for (gint64 j = 0; j < judge->lab->k; j++)
        if (distance(judge, x, j) < own)
            return g_strdup_printf(
                "labels[%d] is %d, at a squared distance of %.0f, but centroid %d is at %.0f", (int)sample,
                label, own, (int)j, distance(judge, x, j));
    return NULL;
}

/* It also adds the rank's samples to the right table. */
static char *judge_labels(const Judge *judge, gint64 rank)
{
    const TsLab *lab = judge->lab;
    for (gint64 i = 0; i < lab->n; i++) {
        const float *x = judge->samples + (rank * lab->n + i) * lab->d;
        gint32 label = labels_of(judge, rank)[i];
        g_autofree char *fault = judge_label(judge, x, i, label);
        if (fault != NULL)
            return of_rank(lab, rank, fault);
        for (gint64 u = 0; u < lab->d; u++)
            judge->table[label * lab->d + u] += x[u];
        judge->table[lab->k * lab->d + label]++;
    }
    return NULL;
}

static char *judge_table(const Judge *judge, gint64 rank)
{
    const TsLab *lab = judge->lab;
    const float *own = (gconstpointer)(labels_of(judge, rank) + lab->n);
    gint64 sums = lab->k * lab->d;
    for (gint64 i = 0; i < table_values(lab); i++) {
        if (own[i] == judge->table[i])
            continue;
        g_autofree char *name = i < sums
                                    ? g_strdup_printf("sums[%d][%d]", (int)(i / lab->d), (int)(i % lab->d))
                                    : g_strdup_printf("counts[%d]", (int)(i - sums));
        g_autofree char *fault = g_strdup_printf("table.%s is %s, and should be %.0f", name,
                                                 ts_text_number(own[i], 9).text, judge->table[i]);
        return of_rank(lab, rank, fault);
    }
    return NULL;
}

char *ts_quiz_judge(const TsLab *lab, GBytes *quiz, GBytes *answer)
{
    if ((gint64)g_bytes_get_size(answer) != answer_bytes(lab, lab->ranks))
        return g_strdup("the program ended before assign() had returned");
    const float *centroids = g_bytes_get_data(quiz, NULL);
    g_autofree double *table = g_new0(double, table_values(lab));
    const Judge judge = {.lab = lab,
                         .centroids = centroids,
                         .samples = centroids + lab->k * lab->d,
                         .answer = g_bytes_get_data(answer, NULL),
                         .table = table};
    char *fault = NULL;
    for (gint64 rank = 0; fault == NULL && rank < lab->ranks; rank++)
        fault = judge_labels(&judge, rank);
    for (gint64 rank = 0; fault == NULL && lab->wants_table && rank < lab->ranks; rank++)
        fault = judge_table(&judge, rank);
    return fault;
}
