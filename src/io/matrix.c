/* Arrays as CSV and .npy. */
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "io/output.h"

/* A float is written as the double that it equals, so that it reads back the same at either precision. */
static TsText exact_text(const TsArray *matrix, gint64 row, gint64 column)
{
    double value = ts_array_get(matrix, row, column);
    TsText number;
    if (matrix->type == TS_I32) {
        g_snprintf(number.text, sizeof number.text, "%d", (int)value);
        return number;
    }
    /* 17 digits always do, but would spell 0.1 as 0.10000000000000001. */
    number = ts_text_number(value, 15);
    return g_ascii_strtod(number.text, NULL) == value ? number : ts_text_number(value, 17);
}

static void write_csv(TsOutput *output, const TsArray *matrix)
{
    for (gint64 row = 0; row < matrix->rows; row++) {
        for (gint64 column = 0; column < matrix->columns; column++) {
            TsText number = exact_text(matrix, row, column);
            ts_output_write(output, number.text, strlen(number.text));
            if (!ts_output_write(output, column + 1 < matrix->columns ? "," : "\n", 1))
                return;
        }
    }
}

static void write_npy_header(TsOutput *output, const TsArray *matrix)
{
    const gsize alignment = 64;
    char prefix[10] = "\x93NUMPY\x01"; /* version 1.0, and two bytes of length */
    g_autoptr(GString) header = g_string_new(NULL);
    g_string_printf(header, "{'descr': '%c%c%zu', 'fortran_order': False, 'shape': (%" G_GINT64_FORMAT ",",
                    G_BYTE_ORDER == G_BIG_ENDIAN ? '>' : '<', matrix->type == TS_I32 ? 'i' : 'f',
                    ts_type_size(matrix->type), matrix->rows);
    if (matrix->type != TS_I32 || matrix->columns != 1)
        g_string_append_printf(header, " %" G_GINT64_FORMAT, matrix->columns);
    g_string_append(header, "), }");
    while ((sizeof prefix + header->len + 1) % alignment != 0)
        g_string_append_c(header, ' ');
    g_string_append_c(header, '\n');
    prefix[8] = (char)header->len; /* under 256 */
    ts_output_write(output, prefix, sizeof prefix);
    ts_output_write(output, header->str, header->len);
}

static void write_npy(TsOutput *output, const TsArray *matrix)
{
    write_npy_header(output, matrix);
    for (gint64 row = 0; row < matrix->rows; row++)
        if (!ts_output_write(output, ts_array_at(matrix, row, 0),
                             matrix->columns * ts_type_size(matrix->type)))
            return;
}

static gboolean write_matrix(const char *path, const TsArray *matrix, gboolean as_npy, const char *legend,
                             GError **error)
{
    g_assert(matrix->type == TS_F32 || matrix->type == TS_F64 || matrix->type == TS_I32);
    g_autoptr(TsOutput) output = ts_output_open(path, error);
    if (output == NULL)
        return FALSE;
    if (as_npy)
        write_npy(output, matrix);
    if (legend != NULL)
        ts_output_write(output, legend, strlen(legend));
    if (!as_npy)
        write_csv(output, matrix);
    return ts_output_commit(output, error);
}

gboolean ts_npy_write(const char *path, const TsArray *matrix, GError **error)
{
    return write_matrix(path, matrix, TRUE, NULL, error);
}

gboolean ts_centroids_write(const char *path, const TsArray *centroids, const char *legend, GError **error)
{
    const char *extension = strrchr(path, '.');
    return write_matrix(path, centroids, extension != NULL && g_ascii_strcasecmp(extension, ".npy") == 0,
                        legend, error);
}

gboolean ts_matrix_write(const char *path, const TsArray *matrix, GError **error)
{
    return ts_centroids_write(path, matrix, NULL, error);
}

char *ts_csv_quote(const char *text)
{
    /* Quotes alone do not stop a spreadsheet from running a formula; an apostrophe does. */
    char first = text[strspn(text, " \t\r\n")];
    gboolean is_formula = first != '\0' && strchr("=+-@", first) != NULL;
    if (!is_formula && strpbrk(text, ",;\"\t\r\n") == NULL)
        return g_strdup(text);
    g_autoptr(GString) inside = g_string_new(text);
    g_string_replace(inside, "\"", "\"\"", 0);
    return g_strdup_printf("\"%s%s\"", is_formula ? "'" : "", inside->str);
}
