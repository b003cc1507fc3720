/* Reads --truth from text, an array or a class map, and fits it to the samples that were kept. */
#include "io/truth.h"

#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/text.h"
#include "io/formats.h"
#include "io/tables/lines.h"

static gint64 rows_in_file(const TsDataset *dataset)
{
    return dataset->samples->rows + dataset->dropped->len;
}

/* ---- Text ---- */

enum {
    MOST_HEADER_LINES = 20
};

/* One of the first lines, which may turn out to be a header. */
typedef struct {
    gint64 number;
    const char *fault; /* as a class; or NULL */
    gboolean is_word;
    double value;
} TopLine;

/* Spaces split only two numbers, for "Ankle boot" is one class. Leaves the class as the first of `cells`. */
static gboolean is_one_cell(TsCells *cells, const char *line)
{
    double value = 0;
    ts_cells_split(cells, line, ' ');
    if (cells->filled > 1 && ts_cell_parse(cells->at[0], '.', &value) == TS_CELL_NUMBER &&
        ts_cell_parse(cells->at[1], '.', &value) == TS_CELL_NUMBER)
        return FALSE;
    for (const char *delimiter = "\t;,"; *delimiter != '\0'; delimiter++) {
        ts_cells_split(cells, line, *delimiter);
        if (cells->filled > 1)
            return FALSE;
    }
    return TRUE;
}

static gboolean recurs(const GArray *classes, guint index)
{
    for (guint i = index + 1; i < classes->len; i++)
        if (g_array_index(classes, gint32, i) == g_array_index(classes, gint32, index))
            return TRUE;
    return FALSE;
}

/* The surplus lines are a header if they end in words that are no class, or in the number of samples. */
static guint count_header_lines(const GArray *classes, const TopLine *top, gint64 expected)
{
    gint64 surplus = classes->len - expected;
    if (surplus < 1 || surplus > MOST_HEADER_LINES)
        return 0;
    const TopLine *last = &top[surplus - 1];
    gboolean ends_header = last->is_word || (last->value == expected && top[0].is_word);
    return ends_header && !recurs(classes, surplus - 1) ? surplus : 0;
}

static gboolean refuse_line(const TsSource *source, const TopLine *line, GError **error)
{
    return ts_source_fail(source, error, "line %" G_GINT64_FORMAT " has %s; --truth takes one class a line",
                          line->number, line->fault);
}

static gboolean remove_header(const TsSource *source, const TsDataset *dataset, GArray *classes,
                              const TopLine *top, GError **error)
{
    guint header_lines = count_header_lines(classes, top, rows_in_file(dataset));
    for (guint i = header_lines; i < MIN(classes->len, MOST_HEADER_LINES); i++)
        if (top[i].fault != NULL)
            return refuse_line(source, &top[i], error);
    if (header_lines > 1)
        g_ptr_array_add(dataset->notices, g_strdup_printf("%s: the lines up to %" G_GINT64_FORMAT
                                                          " are a header, and are left out",
                                                          source->name, top[header_lines - 1].number));
    g_array_remove_range(classes, 0, header_lines);
    return TRUE;
}

static gboolean read_text(TsSource *source, const TsDataset *dataset, GArray *classes, GError **error)
{
    g_autoptr(TsClasses) names = ts_classes_new();
    g_auto(TsCells) cells = {0};
    TopLine top[MOST_HEADER_LINES] = {0};
    TsLines lines = {.source = source};
    for (TsLine line; ts_lines_next(&lines, &line, error);) {
        if (line.text == NULL)
            return remove_header(source, dataset, classes, top, error);
        TopLine seen = {.number = line.number};
        if (!is_one_cell(&cells, line.text))
            seen.fault = "several columns";
        gint32 class = ts_class_of_cell(names, cells.at[0], '.');
        if (class == TS_NO_CLASS && seen.fault == NULL)
            seen.fault = "a missing class";
        if (classes->len < MOST_HEADER_LINES) {
            seen.is_word = ts_cell_parse(cells.at[0], '.', &seen.value) == TS_CELL_WORD;
            top[classes->len] = seen;
        } else if (seen.fault != NULL) {
            return refuse_line(source, &seen, error);
        }
        g_array_append_val(classes, class);
    }
    return FALSE;
}

/* ---- Maps ---- */

static int by_class(const void *first, const void *second)
{
    return *(const gint32 *)first - *(const gint32 *)second;
}

/* Of classes as common, the one that the map has first. Sorts `classes`. */
static gint32 commonest(gint32 *classes, gint64 count)
{
    gint64 best = 0, most = 0;
    qsort(classes, count, sizeof(gint32), by_class);
    for (gint64 first = 0, end = 0; first < count; first = end) {
        while (end < count && classes[end] == classes[first])
            end++;
        if (end - first > most) {
            best = first;
            most = end - first;
        }
    }
    return classes[best];
}

/* From a class for each pixel of the dataset's image to one for each block, in place. */
static void reduce_to_blocks(GArray *classes, const TsDataset *dataset)
{
    gint64 patch = dataset->patch, width = dataset->image_width, across = width / patch;
    gint32 *map = (gint32 *)classes->data;
    g_autofree gint32 *members = g_new(gint32, patch * patch);
    for (gint64 block = 0; block < rows_in_file(dataset); block++) {
        const gint32 *corner = map + block / across * patch * width + block % across * patch;
        for (gint64 i = 0; i < patch * patch; i++)
            members[i] = corner[i / patch * width + i % patch];
        map[block] = commonest(members, patch * patch);
    }
    g_array_set_size(classes, rows_in_file(dataset));
}

/* Each distinct level or colour is a class, the no-data level included. */
static void classify_pixels(TsPixels *map, GArray *classes)
{
    g_autoptr(GHashTable) numbers =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    g_autofree double *levels = g_new(double, map->bands->len);
    for (int y = 0; y < map->height; y++) {
        for (int x = 0; x < map->width; x++) {
            for (guint band = 0; band < map->bands->len; band++)
                levels[band] = ts_pixels_level(map, x, y, band) + 0.0; /* -0 is 0 */
            g_autoptr(GBytes) colour = g_bytes_new(levels, map->bands->len * sizeof(double));
            gpointer number = NULL;
            if (!g_hash_table_lookup_extended(numbers, colour, NULL, &number)) {
                number = GUINT_TO_POINTER(g_hash_table_size(numbers));
                g_hash_table_insert(numbers, g_steal_pointer(&colour), number);
            }
            gint32 class = GPOINTER_TO_INT(number);
            g_array_append_val(classes, class);
        }
    }
}

static gboolean has_image_size(const TsDataset *dataset, gint64 width, gint64 height)
{
    return width == dataset->image_width && height == dataset->image_height;
}

static gboolean read_map(TsSource *source, const TsFormat *format, const TsDataset *dataset, GArray *classes,
                         GError **error)
{
    g_autoptr(TsPixels) map = format->decode(source, dataset->notices, error);
    if (map == NULL)
        return FALSE;
    gboolean is_same_size = has_image_size(dataset, map->width, map->height);
    /* A single column of pixels is a list of classes. */
    if (dataset->image_width > 0 && !is_same_size && map->width > 1)
        return ts_source_fail(
            source, error,
            "it has %d x %d pixels, and the data %d x %d; --truth takes a map of the same size", map->width,
            map->height, dataset->image_width, dataset->image_height);
    if (g_str_equal(format->name, "jpeg"))
        g_ptr_array_add(dataset->notices,
                        g_strdup_printf("%s: each colour is a class, and JPEG blurs colours; "
                                        "a PNG or TIFF keeps them",
                                        source->name));
    classify_pixels(map, classes);
    if (is_same_size)
        reduce_to_blocks(classes, dataset);
    return TRUE;
}

/* ---- Arrays ---- */

static gboolean read_numbers(TsSource *source, const TsFormat *format, const TsDataset *dataset,
                             GArray *classes, GError **error)
{
    const TsReadOptions options = {.type = TS_F64, .verbatim = TRUE};
    g_autoptr(TsDataset) file = ts_dataset_new();
    g_auto(TsReader) reader = {.source = source, .options = &options, .dataset = file};
    if (!format->read(&reader, error))
        return FALSE;
    const TsArray *numbers = file->samples;
    gboolean is_map = has_image_size(dataset, numbers->columns, numbers->rows);
    if (reader.columns.count != 1 && !is_map)
        return ts_source_fail(
            source, error,
            "it has %s columns; --truth takes one class a row, and --truth-column a column of the data",
            ts_text_count(reader.columns.count).text);
    g_autoptr(TsClasses) names = ts_classes_new();
    for (gint64 i = 0; i < numbers->rows * numbers->columns; i++) {
        gint32 class = ts_class_of_number(names, ((const double *)numbers->data)[i]);
        g_array_append_val(classes, class);
    }
    if (is_map)
        reduce_to_blocks(classes, dataset);
    return TRUE;
}

/* ---- All three ---- */

/* Numbering anew closes the gaps that a header or a dropped row leaves. */
static TsArray *select_kept(const GArray *classes, const TsDataset *dataset, GError **error)
{
    const GArray *dropped = dataset->dropped;
    gint32 last_class = 0, seen = 0;
    for (guint row = 0; row < classes->len; row++)
        last_class = MAX(last_class, g_array_index(classes, gint32, row));
    g_autofree gint32 *renumbered = g_new0(gint32, last_class + 1); /* from 1; 0 is not yet seen */
    TsArray *truth = ts_matrix_new(TS_I32, dataset->samples->rows, 1, error);
    for (guint row = 0, skipped = 0; truth != NULL && row < classes->len; row++) {
        if (skipped < dropped->len && g_array_index(dropped, gint64, skipped) == row) {
            skipped++;
            continue;
        }
        gint32 *number = &renumbered[g_array_index(classes, gint32, row)];
        if (*number == 0)
            *number = ++seen;
        ts_array_set(truth, row - skipped, 0, *number - 1);
    }
    return truth;
}

/* The classes are numbered in order of appearance, so the last tells. */
static gboolean check_classes_repeat(const TsSource *source, const TsDataset *dataset, GError **error)
{
    const gint64 rows_beyond_chance = 8;
    gint64 rows = dataset->truth->rows;
    return rows < rows_beyond_chance || ts_array_get(dataset->truth, rows - 1, 0) != (double)(rows - 1) ||
           ts_source_fail(source, error,
                          "no two samples share a class, so scores would mean nothing; give the classes "
                          "alone, without ids");
}

gboolean ts_truth_read(TsSource *source, TsDataset *dataset, GError **error)
{
    g_autoptr(GArray) classes = g_array_new(FALSE, FALSE, sizeof(gint32));
    const TsFormat *format = ts_format_choose(source, NULL, FALSE, error);
    gboolean read = FALSE;
    if (format == NULL)
        return FALSE;
    if (format->decode != NULL)
        read = read_map(source, format, dataset, classes, error);
    else if (g_str_equal(format->name, "table"))
        read = read_text(source, dataset, classes, error);
    else
        read = read_numbers(source, format, dataset, classes, error);
    if (!read)
        return FALSE;
    if (classes->len != rows_in_file(dataset))
        return ts_source_fail(source, error,
                              "it has %s classes for %s samples; --truth takes one class a sample",
                              ts_text_count(classes->len).text, ts_text_count(rows_in_file(dataset)).text);
    dataset->truth = select_kept(classes, dataset, error);
    return dataset->truth != NULL && check_classes_repeat(source, dataset, error);
}
