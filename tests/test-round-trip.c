/* Seeded properties of the readers: whatever is written, in whatever dialect, reads back exactly. */
#include <stdlib.h>

#include "files.h"
#include "io/output.h"
#include "io/tables/cells.h"

#define PICK(dice, ...) \
    ((const char *[]){__VA_ARGS__})[roll(dice, G_N_ELEMENTS(((const char *[]){__VA_ARGS__})))]

/* Small whole numbers, which look most like headers and thousands; or any size that the type holds. */
static TsArray *random_matrix(Dice *dice, TsType type)
{
    gint64 rows = 1 + roll(dice, 6), columns = 1 + roll(dice, 5);
    TsArray *matrix = ts_matrix_new(type, rows, columns, NULL);
    gboolean whole = type == TS_I32 || roll(dice, 2);
    int range = type == TS_F32 ? 127 : 1023;
    for (gint64 i = 0; i < rows * columns; i++) {
        double fraction = 2 * ts_random(dice->seed, 1, i) - 1;
        int exponent = range - (int)roll(dice, 2 * range + 30);
        ts_array_set(matrix, i / columns, i % columns, whole ? roll(dice, 1000) : ldexp(fraction, exponent));
    }
    return matrix;
}

static void assert_same(const char *path, TsType type, const TsArray *expected)
{
    g_autoptr(TsDataset) dataset = must_read(path, (TsReadOptions){type});
    assert_int_equal(dataset->samples->rows, expected->rows);
    assert_int_equal(dataset->samples->columns, expected->columns);
    for (gint64 row = 0; row < expected->rows; row++)
        for (gint64 column = 0; column < expected->columns; column++)
            assert_true(ts_array_get(dataset->samples, row, column) == ts_array_get(expected, row, column));
}

static void written_matrices_read_back_exactly(G_GNUC_UNUSED void **state)
{
    for (guint64 seed = 0; seed < 200; seed++) {
        Dice dice = {seed};
        g_autoptr(TsArray) matrix = random_matrix(&dice, roll(&dice, TS_I32 + 1));
        const char *path = PICK(&dice, "data.csv", "data.csv", "data.npy");
        assert_true(ts_matrix_write(path, matrix, NULL));
        assert_same(path, TS_F64, matrix);
        if (matrix->type != TS_F64)
            assert_same(path, TS_F32, matrix);
    }
}

typedef struct {
    const char *delimiter, *quote, *line_end, *text_cell;
    char mark;
} Style;

static void append_row(GString *text, const Style *style, const TsArray *matrix, gint64 row)
{
    if (style->text_cell != NULL)
        g_string_append_printf(text, "%s%s", style->text_cell, style->delimiter);
    for (gint64 column = 0; column < matrix->columns; column++) {
        g_autofree char *cell = row < 0 ? g_strdup_printf("x%d", (int)column)
                                        : g_strdup_printf("%.17g", ts_array_get(matrix, row, column));
        g_string_append_printf(text, "%s%s%s%s", column > 0 ? style->delimiter : "", style->quote,
                               g_strdelimit(cell, ".", style->mark), style->quote);
    }
    g_string_append(text, style->line_end);
}

static GString *random_table(Dice *dice, const TsArray *matrix)
{
    Style style = {.delimiter = PICK(dice, ",", ", ", ";", "\t", " ", "   ", "|"), .mark = '.'};
    style.quote = PICK(dice, "", "", "\"");
    style.line_end = PICK(dice, "\n", "\r\n", "\r");
    style.text_cell = PICK(dice, NULL, NULL, "setosa", "2024-01-31", "\"a, b; c\"");
    if (strchr(";\t", style.delimiter[0]) != NULL && matrix->columns > 1 && roll(dice, 2))
        style.mark = ',';
    GString *text = g_string_new(PICK(dice, "", "\ufeff", "# 1,2;3\n", "Measurements\n\n"));
    for (gint64 row = -roll(dice, 2); row < matrix->rows; row++) {
        append_row(text, &style, matrix, row);
        g_string_append(text, PICK(dice, "", "", "", style.line_end, "# note\n"));
    }
    return text;
}

static void any_dialect_reads_as_the_clean_file(G_GNUC_UNUSED void **state)
{
    for (guint64 seed = 0; seed < 3000; seed++) {
        Dice dice = {seed};
        g_autoptr(TsArray) matrix = random_matrix(&dice, TS_F64);
        g_autoptr(GString) text = random_table(&dice, matrix);
        assert_same(put_string(text), TS_F64, matrix);
    }
}

/* The padding slides every byte of a line over the edge of the reader's window. */
static void lines_may_straddle_reads(G_GNUC_UNUSED void **state)
{
    static const char line[] = "\"a\"\"\r\n\",1.5\r\n# \"\r\n";
    for (int padding = 1; padding <= (int)strlen(line); padding++) {
        g_autoptr(GString) text = g_string_new(NULL);
        g_string_printf(text, "%*s", padding, "\n");
        for (int i = 0; i < 4000; i++)
            g_string_append(text, line);
        assert_refused(put_string(g_string_append(text, "b,?")), F32, "line 12002, column 2");
    }
}

static void decimals_round_as_strtod_does(G_GNUC_UNUSED void **state)
{
    Dice dice = {0};
    for (int i = 0; i < 100000; i++) {
        char text[24] = "";
        gint64 length = 2 + roll(&dice, 20);
        for (gint64 at = 0; at < length; at++)
            text[at] = (char)('0' + roll(&dice, 10));
        text[roll(&dice, length)] = PICK(&dice, ".", ".", ".", "9")[0];
        double value = 0;
        assert_int_equal(ts_cell_parse((TsCell){text, length}, '.', &value), TS_CELL_NUMBER);
        assert_true(value == strtod(text, NULL));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(written_matrices_read_back_exactly),
        cmocka_unit_test(any_dialect_reads_as_the_clean_file),
        cmocka_unit_test(lines_may_straddle_reads),
        cmocka_unit_test(decimals_round_as_strtod_does),
    };
    return run_in_scratch_folder(tests);
}
