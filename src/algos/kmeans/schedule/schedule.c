/* The keys of a schedule, the named strategies, and schedule files. */
#include "schedule.h"

#include <math.h>
#include <stddef.h>
#include <string.h>

#include <taihusim/ini.h>
#include <taihusim/text.h>

#define FORMAT "1"
#define REST TS_SPLIT_REST
#define FIT TS_SPLIT_FIT

/* Algorithms 1 to 3 of the paper, whose steps are in level1.c to level3.c: one sample at a time, with the
 * centroids and sums in LDM. */
#define PRINTED                                                                                         \
    .sample_tile = 1, .centroid_tile = TS_TILE_ALL, .dimension_tile = TS_TILE_ALL, .sums = TS_SUMS_LDM, \
    .collective = TS_ALLREDUCE_AUTO

/* The authors' released code: 59 KiB of the LDM, and every CG with the whole table. */
#define RELEASED                                                                               \
    .cg = {REST, 1, 1}, .sample_tile = TS_TILE_FILL, .dimension_tile = TS_TILE_ALL,            \
    .collective = TS_ALLREDUCE_REDUCE_BROADCAST, .ldm_reserve_bytes = 5120, .table_copies = 3, \
    .released_overheads = TRUE

const TsStrategy ts_strategies[] = {
    {"level1",
     FALSE,
     {.cpe = {64, 1, 1},
      .cg = {REST, 1, 1},
      PRINTED,
      .kernel = TS_ARITHMETIC_SCALAR,
      .exchange = TS_EXCHANGE_SAMPLE}},
    {"level2",
     FALSE,
     {.cpe = {REST, FIT, 1},
      .cg = {REST, 1, 1},
      PRINTED,
      .kernel = TS_ARITHMETIC_VECTOR,
      .exchange = TS_EXCHANGE_SAMPLE}},
    {"level3",
     FALSE,
     {.cpe = {1, 1, 64},
      .cg = {REST, FIT, 1},
      PRINTED,
      .kernel = TS_ARITHMETIC_VECTOR,
      .exchange = TS_EXCHANGE_PAIR}},
    {"level1-released",
     TRUE,
     {.cpe = {64, 1, 1},
      RELEASED,
      .centroid_tile = TS_TILE_ALL,
      .sums = TS_SUMS_LDM,
      .double_buffer = TRUE,
      .kernel = TS_ARITHMETIC_SCALAR,
      .exchange = TS_EXCHANGE_SAMPLE}},
    {"level2-released",
     TRUE,
     {.cpe = {1, 64, 1},
      RELEASED,
      .centroid_tile = TS_TILE_HALVE,
      .sums = TS_SUMS_FIT,
      .kernel = TS_ARITHMETIC_VECTOR,
      .exchange = TS_EXCHANGE_SAMPLE,
      .max_d = 4096}},
    {"level3-released",
     TRUE,
     {.cpe = {1, 1, 64},
      RELEASED,
      .centroid_tile = TS_TILE_EQUAL,
      .sums = TS_SUMS_FIT,
      .kernel = TS_ARITHMETIC_VECTOR,
      .exchange = TS_EXCHANGE_PAIR}},
    {NULL},
};

const TsSchedule ts_plain_schedule = {
    .cpe = {64, 1, 1},
    .cg = {REST, 1, 1},
    .sample_tile = TS_TILE_FILL,
    .centroid_tile = TS_TILE_FILL,
    .dimension_tile = TS_TILE_FILL,
    .sums = TS_SUMS_FIT,
    .kernel = TS_ARITHMETIC_VECTOR,
    .exchange = TS_EXCHANGE_SAMPLE,
};

const TsStrategy *ts_strategy_find(const char *name)
{
    for (const TsStrategy *strategy = ts_strategies; strategy->name != NULL; strategy++)
        if (g_str_equal(strategy->name, name))
            return strategy;
    return NULL;
}

typedef enum {
    SPLIT,
    TILE,
    CHOICE,
    COUNT,
    SHARE
} Kind;

#define AT(field) offsetof(TsSchedule, field)

static const struct Key {
    const char *name;
    gsize offset;
    Kind kind;
    const char *words;
} keys[] = {
    {"cpe-split", AT(cpe), SPLIT},
    {"cg-split", AT(cg), SPLIT},
    {"sample-tile", AT(sample_tile), TILE, "all|fill"},
    {"centroid-tile", AT(centroid_tile), TILE, "all|fill|halve|equal"},
    {"dimension-tile", AT(dimension_tile), TILE, "all|fill"},
    {"sums", AT(sums), CHOICE, "ldm|memory|fit"},
    {"sample-load", AT(sample_load), CHOICE, "own|shared"},
    {"centroid-load", AT(centroid_load), CHOICE, "own|shared"},
    {"double-buffer", AT(double_buffer), CHOICE, "false|true"},
    {"kernel", AT(kernel), CHOICE, "scalar|vector|register-blocked"},
    {"exchange", AT(exchange), CHOICE, "pair|sample|tile"},
    {"collective", AT(collective), CHOICE, TS_ALLREDUCE_NAMES},
    {"placement", AT(placement), CHOICE, "packed|spread"},
    {"control", AT(control), CHOICE, "mpe|resident"},
    {"ldm-reserve", AT(ldm_reserve_bytes), COUNT},
    {"table-copies", AT(table_copies), COUNT},
    {"overheads", AT(released_overheads), CHOICE, "none|released"},
    {"max-d", AT(max_d), COUNT},
    {"idle-cgs", AT(idle_cgs), COUNT},
    {"centroids", AT(centroids), CHOICE, "stay|rotate"},
    {"prune", AT(prune), CHOICE, "none|hamerly|yinyang"},
    {"group-size", AT(group_size), COUNT},
    {"survival", AT(survival_ppm), SHARE},
    {"moved", AT(moved_ppm), SHARE},
    {NULL},
};

/* A positive number, or word number i of `words` as -1 - i. */
static gboolean parse_number_or_word(const char *text, const char *words, gint64 *value)
{
    int word = 0;
    if (!ts_parse_choice("", text, words, &word, NULL))
        return ts_parse_integer("", text, 1, G_MAXINT32, value, NULL);
    *value = -1 - word;
    return TRUE;
}

static char *number_or_word(gint64 value, const char *words)
{
    g_auto(GStrv) names = g_strsplit(words, "|", -1);
    return value > 0 ? g_strdup_printf("%" G_GINT64_FORMAT, value) : g_strdup(names[-1 - value]);
}

static gboolean parse_split(const char *what, const char *text, gint64 *parts, GError **error)
{
    g_auto(GStrv) texts = g_strsplit(text, ":", -1);
    gboolean valid = g_strv_length(texts) == 3;
    int rests = 0, fits = 0;
    for (int i = 0; valid && i < 3; i++) {
        valid = parse_number_or_word(g_strstrip(texts[i]), "*|fit", &parts[i]);
        rests += parts[i] == REST;
        fits += parts[i] == FIT;
    }
    if (valid && rests <= 1 && fits <= rests)
        return TRUE;
    g_set_error(
        error, TS_ERROR, TS_ERROR_INPUT,
        "%s: '%s' is not N:K:D, such as 8:8:1; one part may be * for the rest, and then one may be fit", what,
        text);
    return FALSE;
}

static gboolean parse_share(const char *what, const char *text, gint64 *ppm, GError **error)
{
    double share = 0;
    if (!ts_parse_number(what, text, 0, 1, &share, error))
        return FALSE;
    *ppm = MAX(llround(share * TS_MILLION), share > 0);
    return TRUE;
}

static gboolean parse_value(const struct Key *key, const char *what, const char *text, gint64 *value,
                            GError **error)
{
    int choice = 0;
    switch (key->kind) {
    case SPLIT:
        return parse_split(what, text, value, error);
    case TILE:
        if (parse_number_or_word(text, key->words, value))
            return TRUE;
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "%s: '%s' is neither a positive number nor one of %s",
                    what, text, key->words);
        return FALSE;
    case CHOICE:
        if (!ts_parse_choice(what, text, key->words, &choice, error))
            return FALSE;
        *value = choice;
        return TRUE;
    case COUNT:
        return ts_parse_integer(what, text, 0, key->offset == AT(table_copies) ? 100 : G_MAXINT32, value,
                                error);
    case SHARE:
        return parse_share(what, text, value, error);
    }
    g_assert_not_reached();
}

gboolean ts_schedule_set(TsSchedule *schedule, const char *what, const char *key, const char *value,
                         GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (const struct Key *known = keys; known->name != NULL; known++) {
        g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "", known->name);
        if (g_ascii_strcasecmp(known->name, key) == 0) {
            g_autofree char *place = g_strdup_printf("%s %s", what, key);
            g_autofree char *lower = g_ascii_strdown(value, -1);
            return parse_value(known, place, lower, G_STRUCT_MEMBER_P(schedule, known->offset), error);
        }
    }
    g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "%s '%s' is not a key of a schedule; the keys are %s", what,
                key, names->str);
    return FALSE;
}

gboolean ts_schedule_change(TsSchedule *schedule, const char *changes, GError **error)
{
    if (changes == NULL)
        return TRUE;
    g_auto(GStrv) lines = g_strsplit(changes, "\n", -1);
    for (char **line = lines; *line != NULL; line++) {
        g_auto(GStrv) parts = g_strsplit(*line, "=", 2);
        if (g_strv_length(parts) != 2) {
            g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                        "--schedule: '%s' is not KEY=VALUE, such as cpe-split=8:8:1", *line);
            return FALSE;
        }
        if (!ts_schedule_set(schedule, "--schedule", g_strstrip(parts[0]), g_strstrip(parts[1]), error))
            return FALSE;
    }
    return TRUE;
}

gboolean ts_schedule_read(TsSchedule *schedule, const char *path, GError **error)
{
    g_autoptr(GPtrArray) entries = ts_ini_read("the schedule", path, error);
    if (entries == NULL)
        return FALSE;
    *schedule = ts_plain_schedule;
    gboolean names_overheads = FALSE;
    for (guint i = 0; i < entries->len; i++) {
        const TsIniEntry *entry = entries->pdata[i];
        g_autofree char *what = g_strdup_printf("%s, line %d:", path, entry->line);
        gboolean is_format = g_ascii_strcasecmp(entry->key, "format") == 0;
        if (g_ascii_strcasecmp(entry->section, "schedule") != 0 ||
            (is_format && !g_str_equal(entry->value, FORMAT))) {
            g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                        "%s this taihusim reads one section, [schedule], of format " FORMAT, what);
            return FALSE;
        }
        if (!is_format && !ts_schedule_set(schedule, what, entry->key, entry->value, error))
            return FALSE;
        names_overheads |= g_str_equal(entry->key, "overheads");
    }
    /* Files from before that key have only the copies of the table to show that they follow the released
     * code. */
    if (!names_overheads)
        schedule->released_overheads = schedule->table_copies > 0;
    return TRUE;
}

const char *ts_schedule_key(int index)
{
    return keys[index].name;
}

char *ts_schedule_get(const TsSchedule *schedule, int index)
{
    const struct Key *key = &keys[index];
    const gint64 *value = G_STRUCT_MEMBER_P(schedule, key->offset);
    if (key->kind == SPLIT) {
        g_autofree char *n = number_or_word(value[0], "*|fit"), *k = number_or_word(value[1], "*|fit");
        g_autofree char *d = number_or_word(value[2], "*|fit");
        return g_strjoin(":", n, k, d, NULL);
    }
    if (key->kind == COUNT)
        return g_strdup_printf("%" G_GINT64_FORMAT, *value);
    if (key->kind == SHARE)
        return g_strdup(ts_text_number((double)*value / TS_MILLION, 6).text);
    return number_or_word(key->kind == CHOICE ? -1 - *value : *value, key->words);
}

char *ts_schedule_text(const TsSchedule *schedule)
{
    GString *text = g_string_new("[schedule]\nformat = " FORMAT "\n");
    for (int i = 0; keys[i].name != NULL; i++) {
        g_autofree char *value = ts_schedule_get(schedule, i);
        g_string_append_printf(text, "%s = %s\n", keys[i].name, value);
    }
    return g_string_free(text, FALSE);
}
