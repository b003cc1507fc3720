/* Applies --drop, --keep, --truth-column and a legend to a file's columns, and names columns in messages. */
#include "io/tables/columns.h"

#include <string.h>

#include "base/text.h"
#include "io/tables/cells.h"

static char *name_excerpt(const TsColumns *columns, gint64 column)
{
    return ts_cell_excerpt((TsCell){columns->names[column], strlen(columns->names[column])});
}

char *ts_column_title(const TsColumns *columns, gint64 column)
{
    if (columns->names == NULL || columns->names[column][0] == '\0')
        return g_strdup_printf("column %" G_GINT64_FORMAT, column + 1);
    g_autofree char *name = name_excerpt(columns, column);
    return g_strdup_printf("column %" G_GINT64_FORMAT " (%s)", column + 1, name);
}

char *ts_column_titles(const TsColumns *columns, const GArray *list)
{
    const guint most_listed = 5;
    GString *titles = g_string_new(NULL);
    for (guint i = 0; i < MIN(list->len, most_listed); i++) {
        g_autofree char *title = ts_column_title(columns, g_array_index(list, gint64, i));
        g_string_append_printf(titles, "%s%s", i > 0 ? ", " : "", title);
    }
    if (list->len > most_listed)
        g_string_append_printf(titles, " and %s more", ts_text_count(list->len - most_listed).text);
    return g_string_free(titles, FALSE);
}

/* How many columns have this name. `range` gets the last of them. */
static gint64 find_name(const TsColumns *columns, const char *name,
                        int (*compare)(const char *, const char *), TsRange *range)
{
    gint64 matches = 0;
    for (gint64 column = 0; columns->names != NULL && column < columns->count; column++) {
        if (compare(columns->names[column], name) == 0) {
            *range = (TsRange){column, 1};
            matches++;
        }
    }
    return matches;
}

/* "3" or "3-7". */
static gboolean find_numbers(const TsColumns *columns, const char *text, TsRange *range)
{
    g_auto(GStrv) ends = g_strsplit(text, "-", 2);
    gint64 first = 0, last = 0;
    if (ends[0] == NULL || !g_ascii_string_to_signed(ends[0], 10, 1, columns->count, &first, NULL) ||
        !g_ascii_string_to_signed(ends[ends[1] != NULL], 10, first, columns->count, &last, NULL))
        return FALSE;
    *range = (TsRange){first - 1, last - first + 1};
    return TRUE;
}

static char *list_names(const TsColumns *columns)
{
    const gint64 most_listed = 8;
    GString *list = g_string_new(NULL);
    for (gint64 column = 0; columns->names != NULL && column < MIN(columns->count, most_listed); column++) {
        g_autofree char *name = name_excerpt(columns, column);
        g_string_append_printf(list, "%s%s", column == 0 ? " or a name: " : ", ", name);
    }
    return g_string_free(g_string_append(list, list->len && columns->count > most_listed ? ", ..." : ""),
                         FALSE);
}

/* Numbers come before names, since pandas names its columns 0, 1, 2 and messages count from 1. */
static gboolean find(const TsColumns *columns, const char *option, const char *text, const TsSource *source,
                     TsRange *range, GError **error)
{
    if (find_numbers(columns, text, range))
        return TRUE;
    gint64 matches = find_name(columns, text, strcmp, range);
    if (matches == 0)
        matches = find_name(columns, text, g_ascii_strcasecmp, range);
    if (matches == 1)
        return TRUE;
    g_autofree char *names = matches == 0 ? list_names(columns) : g_strdup("");
    return ts_source_fail(source, error, "%s: %s column '%s'; give a number from 1 to %" G_GINT64_FORMAT "%s",
                          option, matches == 0 ? "there is no" : "there is more than one", text,
                          columns->count, names);
}

static gboolean mark(TsColumns *columns, const char *option, const char *list, TsColumnRole role,
                     const TsSource *source, GError **error)
{
    g_auto(GStrv) items = g_strsplit_set(list ? list : "", ",\n", -1);
    for (char **item = items; *item != NULL; item++) {
        TsRange range = {0};
        if (!find(columns, option, g_strstrip(*item), source, &range, error))
            return FALSE;
        if (role == TS_COLUMN_KEPT &&
            memchr(columns->roles + range.first, TS_COLUMN_UNUSED, range.size) != NULL)
            return ts_source_fail(source, error, "--drop and --keep both name '%s'; choose one", *item);
        memset(columns->roles + range.first, role, range.size);
    }
    return TRUE;
}

static gboolean mark_truth(TsColumns *columns, const char *text, const TsSource *source, GError **error)
{
    TsRange range = {0};
    if (!find(columns, "--truth-column", text, source, &range, error))
        return FALSE;
    if (range.size != 1)
        return ts_source_fail(source, error, "--truth-column: '%s' is several columns; give one", text);
    columns->roles[range.first] = TS_COLUMN_TRUTH;
    return TRUE;
}

/* From each name to its place plus 1, or to 0 if it is there twice. */
static GHashTable *index_names(GStrv names, gboolean folds_case)
{
    GHashTable *places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (gsize i = 0; names[i] != NULL; i++) {
        char *key = folds_case ? g_utf8_casefold(names[i], -1) : g_strdup(names[i]);
        g_hash_table_insert(places, key, GSIZE_TO_POINTER(g_hash_table_contains(places, key) ? 0 : i + 1));
    }
    return places;
}

GArray *ts_names_find(GStrv wanted, GStrv names, const char **lacking)
{
    g_autoptr(GHashTable) exact = index_names(names, FALSE);
    g_autoptr(GHashTable) folded = index_names(names, TRUE);
    g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(gint64));
    g_autofree guint8 *is_taken = g_new0(guint8, g_strv_length(names) + 1);
    for (; *wanted != NULL; wanted++) {
        g_autofree char *key = g_utf8_casefold(*wanted, -1);
        gpointer found = g_hash_table_lookup(exact, *wanted);
        gint64 place = (gint64)GPOINTER_TO_SIZE(found ? found : g_hash_table_lookup(folded, key)) - 1;
        *lacking = *wanted;
        if (place < 0 || is_taken[place]++)
            return NULL;
        g_array_append_val(places, place);
    }
    return g_steal_pointer(&places);
}

/* Takes the columns that `like` had: by name if both have names, or else by place if the files are as wide.
 */
static gboolean mark_like(TsColumns *columns, const TsDataset *like, const TsSource *source, GError **error)
{
    const char *lacking = "";
    if (like->column_names != NULL && columns->names != NULL)
        columns->order = ts_names_find(like->column_names, columns->names, &lacking);
    else if (like->features != NULL && like->file_columns == columns->count &&
             memchr(columns->roles, TS_COLUMN_UNUSED, columns->count) == NULL)
        columns->order = g_array_ref(like->features);
    else
        return TRUE;
    if (columns->order == NULL) {
        g_autofree char *name = ts_cell_excerpt((TsCell){lacking, strlen(lacking)});
        return ts_source_fail(source, error,
                              "the centroids have a column '%s', which is missing here, or stands twice; "
                              "give it once under that name",
                              name);
    }
    for (guint i = 0; i < columns->order->len; i++) {
        gint64 column = g_array_index(columns->order, gint64, i);
        if (!ts_column_is_feature(columns, column))
            return ts_source_fail(source, error,
                                  "the centroids need column %" G_GINT64_FORMAT
                                  "; take it out of --drop or --truth-column",
                                  column + 1);
        columns->roles[column] = TS_COLUMN_KEPT;
    }
    for (gint64 column = 0; column < columns->count; column++)
        if (columns->roles[column] == TS_COLUMN_FEATURE)
            columns->roles[column] = TS_COLUMN_UNUSED;
    return TRUE;
}

gboolean ts_columns_init(TsColumns *columns, gint64 count, GStrv names, const TsReadOptions *options,
                         const TsSource *source, GError **error)
{
    if (count > TS_MAX_COLUMNS)
        return ts_source_fail(source, error,
                              "a sample has more than the limit of %s values; "
                              "--shape times a job without its data",
                              ts_text_count(TS_MAX_COLUMNS).text);
    *columns = (TsColumns){.count = count, .names = g_strdupv(names), .roles = g_new0(guint8, count)};
    return mark(columns, "--drop", options->drop, TS_COLUMN_UNUSED, source, error) &&
           mark(columns, "--keep", options->keep, TS_COLUMN_KEPT, source, error) &&
           (options->truth_column == NULL || mark_truth(columns, options->truth_column, source, error)) &&
           (options->like == NULL || mark_like(columns, options->like, source, error));
}

void ts_columns_clear(TsColumns *columns)
{
    g_strfreev(columns->names);
    g_free(columns->roles);
    g_clear_pointer(&columns->order, g_array_unref);
    *columns = (TsColumns){0};
}
