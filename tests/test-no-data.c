/* Columns and rows that are no data are left out, and no others. */
#include "files.h"

#define ROWS 30

/* What row i has in a column. */
typedef gint64 Values(gint64 i);

static gint64 counting(gint64 i)
{
    return i + 1;
}

static gint64 years(gint64 i)
{
    return 1990 + i;
}

static gint64 shuffled(gint64 i)
{
    return i * 7 % ROWS;
}

static gint64 scattered(gint64 i)
{
    return 500 + shuffled(i) * 1013;
}

static gint64 long_keys(gint64 i)
{
    return 103000 + shuffled(i) * 30011;
}

static gint64 bunched(gint64 i)
{
    return 500 + i % 3 * 20000 + shuffled(i) * 13;
}

static gint64 times(gint64 i)
{
    return 1700000000 + 60 * i;
}

static gint64 pairs(gint64 i)
{
    return 10115 + i / 2 * 77;
}

static gint64 restarting(gint64 i)
{
    return i % 12;
}

static gint64 days(gint64 i)
{
    return 20240101 + i % 3 * 100 + i / 3;
}

static gint64 serial_days(gint64 i)
{
    return 45000 + i % 3;
}

static gint64 mid_range(gint64 i)
{
    return 800 + shuffled(i) * 91;
}

static gint64 flags(gint64 i)
{
    return i % 2;
}

static gint64 sorted_keys(gint64 i)
{
    return 500 + i * i * 13;
}

static gint64 three_values(gint64 i)
{
    return i % 3;
}

/* Two features, whose sums over all ROWS are 60 and 300. */
static void append_features(GString *text, gint64 i)
{
    static const char *const rows[] = {"1.5,12.25", "2.25,9.5", "2.25,8.25"};
    g_string_append_printf(text, "%s\n", rows[i % 3]);
}

static const char *put_column(const char *name, Values *values, gint64 rows)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (name != NULL)
        g_string_printf(text, "%s,x,y\n", name);
    for (gint64 i = 0; i < rows; i++) {
        g_string_append_printf(text, "%" G_GINT64_FORMAT ",", values(i));
        append_features(text, i);
    }
    return put_string(text);
}

/* With `numbered`, each row begins with its number. */
static const char *put_between(const char *above, gboolean numbered, gint64 rows, const char *below)
{
    g_autoptr(GString) text = g_string_new(above);
    for (gint64 i = 0; i < rows; i++) {
        if (numbered)
            g_string_append_printf(text, "%" G_GINT64_FORMAT ",", i + 1);
        append_features(text, i);
    }
    return put_string(g_string_append(text, below));
}

static void assert_shape(const char *path, TsReadOptions options, gint64 rows, gint64 columns)
{
    g_autoptr(TsDataset) dataset = must_read(path, options);
    assert_int_equal(dataset->samples->rows, rows);
    assert_int_equal(dataset->samples->columns, columns);
}

static void a_column_is_judged_by_its_values_and_name(G_GNUC_UNUSED void **state)
{
    enum {
        REFUSED,
        LEFT_OUT = 2,
        KEPT = 3
    };
    static const struct {
        const char *name;
        Values *values;
        int outcome;
    } cases[] = {
        {NULL, counting, LEFT_OUT},
        {"Zeile", counting, LEFT_OUT},
        {"PassengerId", scattered, LEFT_OUT},
        {"Unnamed: 0", shuffled, LEFT_OUT},
        {"Klasse", three_values, LEFT_OUT},
        {"class_id", three_values, LEFT_OUT},
        {NULL, years, REFUSED},
        {"rank", shuffled, REFUSED},
        {"Kunde", sorted_keys, REFUSED},
        {"Nr", scattered, REFUSED},
        {"site_id", three_values, REFUSED},
        {"group", three_values, REFUSED},
        {"MRN", scattered, LEFT_OUT},
        {"#", scattered, LEFT_OUT},
        {"zip", pairs, REFUSED},
        {"subject", pairs, REFUSED},
        {"PatientNo", bunched, REFUSED},
        {NULL, scattered, KEPT},
        {NULL, long_keys, REFUSED},
        {"tenure", sorted_keys, KEPT},
        {"Asiakas", scattered, REFUSED},
        {"timestamp", times, REFUSED},
        {"index", restarting, REFUSED},
        {"hour", restarting, KEPT},
        {"hour", counting, REFUSED},
        {"Bestellt", days, LEFT_OUT},
        {"Date", pairs, REFUSED},
        {"date", serial_days, LEFT_OUT},
        {"time", bunched, KEPT},
        {"sqft", mid_range, KEPT},
        {"target_class", three_values, REFUSED},
        {"price", counting, REFUSED},
        {NULL, three_values, REFUSED},
        {NULL, flags, KEPT},
        {"student", flags, KEPT},
        {NULL, bunched, KEPT},
        {"humid", bunched, KEPT},
        {"humid", scattered, REFUSED},
        {"income", scattered, KEPT},
        {"Länge (mm)", sorted_keys, KEPT},
        {"target", scattered, KEPT},
        {"number", three_values, KEPT},
        {"Pclass", three_values, KEPT},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *path = put_column(cases[i].name, cases[i].values, ROWS);
        if (cases[i].outcome == REFUSED)
            assert_refused(path, F32, "--drop 1 leaves it out, and --keep 1 clusters it");
        else
            assert_shape(path, F32, ROWS, cases[i].outcome);
        assert_shape(path, (TsReadOptions){.keep = "1"}, ROWS, KEPT);
    }
    assert_shape(put_column(NULL, counting, 9), F32, 9, KEPT);
    assert_shape(put_column(NULL, counting, 10), F32, 10, LEFT_OUT);
    assert_shape(put_column("id", counting, ROWS), (TsReadOptions){.drop = "x,y"}, ROWS, 1);
    assert_shape("data", (TsReadOptions){.verbatim = TRUE}, ROWS, KEPT);
    assert_refused("data", (TsReadOptions){.drop = "1-2", .keep = "id"}, "both name 'id'");
    assert_reads(put_text("ID,OD\n1.5,2\n2.5,3\n"), F32, "1.5 2 / 2.5 3");
    assert_reads(put_text("@relation r\n@attribute id real\n@attribute x real\n@data\n1,5\n2,7\n"), F32,
                 "5 / 7");
}

static void totals_are_left_out(G_GNUC_UNUSED void **state)
{
    static const char *const below[] = {"Total,60,300\n", ",60,300\n",
                                        "465,60,300\n",   "Yhteens\u00e4,60.1,300\n",
                                        "TOTAL:,,300\n",  "Total,60,10\nAverage,2,10\n"};
    for (gsize i = 0; i < G_N_ELEMENTS(below); i++) {
        assert_shape(put_between("n,x,y\n", TRUE, ROWS, below[i]), F32, ROWS, 2);
        g_autofree char *above = g_strconcat("n,x,y\n", below[i], NULL);
        if (strstr(above, "Average") == NULL)
            assert_shape(put_between(above, TRUE, ROWS, ""), F32, ROWS, 2);
    }
    /* Beyond the lines that are looked at first. */
    assert_shape(put_between("6000,30000\n", FALSE, 3000, ""), F32, 3000, 2);
    assert_shape(put_between("", FALSE, 3000, "6000,30000\n"), F32, 3000, 2);
    assert_shape("data", (TsReadOptions){.totals = TS_ANSWER_NO}, 3001, 2);
    assert_shape(put_between("", FALSE, ROWS, "60,300\n2,9\n3,8\n4,9\n9,26\n69,326\n"), F32, ROWS + 3, 2);
    assert_shape(put_between("", FALSE, ROWS, "60,300\n2,9\n"), F32, ROWS + 1, 2);
    assert_refused(put_between("", FALSE, ROWS, "60,200\n"), F32, "line 31: it looks like a total");
    assert_refused(put_between("n,x,y\n", TRUE, ROWS, "World,61,305\n"), F32,
                   "line 32: it looks like a total");
    assert_refused(put_between("n,x,y\nTotal,60,300\n", TRUE, ROWS, "Total,50,250\n31,2,9\n"), F32,
                   "--totals yes");
    assert_reads(put_text("a,1\nb,2\nTotal,3\n"), F32, "1 / 2");
    assert_reads(put_text("k,x\na,1\na,2\na Total,3\nb,4\nb,5\nb Total,9\nGrand Total,12\n"), F32,
                 "1 / 2 / 4 / 5");
    assert_refused(put_between("n,x,y\n", TRUE, ROWS, "Total,70,320\n"), F32, "--totals yes leaves it out");
    assert_shape("data", (TsReadOptions){.totals = TS_ANSWER_YES}, ROWS, 2);
}

/* x is 1.5, 2.25, 2.25 and y 12.25, 9.5, 8.25 in turn: their variances are 1 / 8 and 67 / 24. */
static void statistics_are_left_out(G_GNUC_UNUSED void **state)
{
    static const char *const named[] = {"Mean,2,10\nStd Dev,0.36,1.7\n", "min,1.5,8.25\nmax,2.25,12.25\n",
                                        "Median,2.25,9.5\n", "Variance,0.125,2.7917\n",
                                        "Total,60,300\nN,30,30\nAvg,2,10\nSE,0.07,0.31\n"};
    for (gsize i = 0; i < G_N_ELEMENTS(named); i++) {
        assert_shape(put_between("n,x,y\n", TRUE, ROWS, named[i]), F32, ROWS, 2);
        g_autofree char *above = g_strconcat("n,x,y\n", named[i], NULL);
        assert_shape(put_between(above, TRUE, ROWS, ""), F32, ROWS, 2);
    }
    /* The row numbers have a mean and a deviation too. */
    assert_shape(put_between("id,x,y\n", TRUE, ROWS, "15.5,2,10\n8.8034,0.3596,1.6994\n"), F32, ROWS, 2);
    assert_shape(put_between("", FALSE, 3000, "2,10\n0.35355,1.67083\n"), F32, 3000, 2);
    assert_shape("data", (TsReadOptions){.totals = TS_ANSWER_NO}, 3002, 2);
    assert_reads(put_text("k,x\na,1.25\na,8.5\na,2.5\na Average,4.0833\nb,4\nb,5\nb Average,4.5\n"), F32,
                 "1.25 / 8.5 / 2.5 / 4 / 5");

    assert_refused(put_between("", FALSE, ROWS, "2,10\n0.3596,1.6994\n-0.7,0.4\n"), F32,
                   "line 31: the 3 rows from here");
    assert_shape("data", (TsReadOptions){.totals = TS_ANSWER_YES}, ROWS, 2);
    assert_refused(put_between("n,x,y\n", TRUE, ROWS, "Mean,2.1,10.4\n"), F32, "line 32: it looks like");
    assert_refused(put_between("n,x,y\n", TRUE, ROWS, "Total,60,300\nShare,0.17,0.83\n"), F32,
                   "--totals yes");
}

static void a_repeated_header_is_left_out(G_GNUC_UNUSED void **state)
{
    assert_reads(put_text("x,y\n1,2\n3,5\nx,y\n7,6\n"), F32, "1 2 / 3 5 / 7 6");
    assert_reads(put_text("1,2\n3,5\n1,2\n"), (TsReadOptions){.header = TS_ANSWER_YES}, "3 5 / 1 2");
}

static void text_below_the_samples_is_left_out(G_GNUC_UNUSED void **state)
{
    static const char *const below[] = {"(30 rows)\n", "Total,60,300\n\nSource: a survey,,\n", "+---+---+\n"};
    for (gsize i = 0; i < G_N_ELEMENTS(below); i++)
        assert_shape(put_between("n,x,y\n", TRUE, ROWS, below[i]), F32, ROWS, 2);
    assert_refused(put_between("n,x,y\n", TRUE, ROWS, "Part two of the list\n31,2,9\n"), F32,
                   "line 32: it is text amid the rows");
    assert_refused(put_text("n,x,y\na,1,2\nb,3,4\nNew York\n"), F32, "the line ends after 1 of 3");
    assert_refused(put_text("a 1 2 3 4\nb 3 4 5 6\nc 5 6 7\n"), F32, "the line ends after 4 of 5");
    assert_shape(put_text("n,x,y\na,1,2\nb,3,4\nIsle of Man: west,,\n"), (TsReadOptions){.missing = "mean"},
                 3, 2);
}

static void rows_that_only_resemble_totals_stay_in_their_place(G_GNUC_UNUSED void **state)
{
    assert_reads(put_text("Total,4\nShell,5\nEni,3\n"), F32, "4 / 5 / 3");
    assert_reads(put_text("Shell,5\nEni,3\nTotal,4.5\n"), F32, "5 / 3 / 4.5");
    assert_reads(put_text("a,1\nb,2\nALL,3\nc,4\n"), F32, "1 / 2 / 3 / 4");
    assert_reads(put_text("1,2\n3,4\n4,6\n"), F32, "1 2 / 3 4 / 4 6");
    assert_reads(put_text("1.5,3,9\n1.5,3,9\n3,6,18\n6,12,36\n1,1,1\n"), F32,
                 "1.5 3 9 / 1.5 3 9 / 3 6 18 / 6 12 36 / 1 1 1");
    assert_shape(put_between("", FALSE, ROWS, "60,20\n"), F32, ROWS + 1, 2);
    assert_shape(put_between("", FALSE, ROWS, "2,10\n2,10\n"), F32, ROWS + 2, 2);
    assert_reads(put_text("Min,4,1\nSD,2,2\nAda,5,5\nMax,5,5\n"), F32, "4 1 / 2 2 / 5 5 / 5 5");
    assert_shape(put_between("n,x,y\n", TRUE, 3000, "Range Rover,3,7\nSE,1,9\nTotal,6004,30016\n"), F32, 3002,
                 2);
    assert_shape(put_between("n,x,y\n", TRUE, ROWS, "Average,5,20\nGood,9,30\n"), F32, ROWS + 2, 2);
    assert_shape(put_between("n,x,y\nChina,2010,1950\n", TRUE, ROWS, ""), (TsReadOptions){.drop = "n"},
                 ROWS + 1, 2);
    g_autoptr(GString) three_points = g_string_new(NULL);
    for (int i = 0; i < 100; i++)
        g_string_append(three_points, "1.125,9.125\n9.125,1.125\n5.125,5.125\n");
    assert_shape(put_string(three_points), F32, 300, 2);
    /* The last sample has the greatest values, and the total would not miss it. */
    assert_shape(put_between("n,x,y\n", TRUE, 3000, "3001,2.25,12.25\nTotal,6002.25,30012.25\n"), F32, 3001,
                 2);
    assert_shape(put_between("n,x,y\n", TRUE, ROWS, "Total,60,300\n31,2,9\n"), F32, ROWS + 1, 2);
    assert_refused(put_between("", FALSE, ROWS, "1,x\n2\n"), F32, "line 31, column 2");

    g_autoptr(TsDataset) dataset =
        must_read(put_text("90,a\n?,a\n1,b\n2,b\n"), (TsReadOptions){.missing = "drop", .truth_column = "2"});
    assert_matrix(dataset->samples, "90 / 1 / 2");
    assert_true(ts_array_get(dataset->truth, 0, 0) != ts_array_get(dataset->truth, 1, 0));
    assert_int_equal(g_array_index(dataset->dropped, gint64, 0), 1);
}

static void a_first_line_of_numbers_is_judged_by_the_others(G_GNUC_UNUSED void **state)
{
    static const char *const no_samples[] = {"2019,2020\n", "30,2\n", "30\n"};
    for (gsize i = 0; i < G_N_ELEMENTS(no_samples); i++)
        assert_shape(put_between(no_samples[i], FALSE, ROWS, ""), F32, ROWS, 2);
    assert_shape(put_between("sample,450.5,700\n", TRUE, ROWS, ""), F32, ROWS, 2);
    assert_shape(put_between("0,1,2\n", TRUE, ROWS, ""), F32, ROWS, 2);
    assert_shape(put_between("3000,2\n", FALSE, 3000, ""), F32, 3000, 2);
    assert_refused(put_between("3000,2\n", FALSE, 2000, ""), F32,
                   "promise 3000 samples, and there are 2,000");
    assert_refused(put_between("0,1\n", FALSE, ROWS, ""), F32, "--header yes or --header no");
    assert_shape("data", (TsReadOptions){.header = TS_ANSWER_YES}, ROWS, 2);
    assert_shape("data", (TsReadOptions){.header = TS_ANSWER_NO}, ROWS + 1, 2);
    assert_reads(put_text("2,3,,\na,b,c,d\n1,2,3,4\n5,6,7,9\n"), F32, "1 2 3 4 / 5 6 7 9");
    assert_shape(put_between("2019,2019,2020\n", TRUE, ROWS, ""), F32, ROWS, 2);
    assert_shape(put_between(",sales,cost\n,2019,2019\n", TRUE, ROWS, ""), F32, ROWS, 2);
    assert_refused(put_between("10115,80331,20095\n", TRUE, ROWS, ""), F32, "--header yes or --header no");
    assert_reads(put_text("land,2019,2020\nPeru,3,4\n"), F32, "3 4");
    assert_reads(put_text("1,2,3\n4,5,6\n7,8,9\n"), F32, "1 2 3 / 4 5 6 / 7 8 9");
}

static void numbers_are_read_as_spreadsheets_show_them(G_GNUC_UNUSED void **state)
{
    assert_reads(put_text("(2.21),2.21-,-$5\n\"($1,200.50)\",12.5%,3 \u20ac\n"), F64,
                 "-2.21 -2.21 -5 / -1200.5 0.125 3");
    const char *path = put_text("1.200;950\n12.500;4.100\n980;310\n");
    assert_refused(path, F64, "line 1: the point in '1.200' is ambiguous");
    assert_reads(path, (TsReadOptions){.type = TS_F64, .decimal_mark = ','},
                 "1200 950 / 12500 4100 / 980 310");
    assert_reads(path, (TsReadOptions){.type = TS_F64, .decimal_mark = '.'}, "1.2 950 / 12.5 4.1 / 980 310");
    assert_refused(put_text("1.200\t950\n980\t310\n"), F64, "is ambiguous");
    assert_refused(put_text("1,200;950\n980;310\n"), F64, "is ambiguous");
    assert_reads(put_text("1.200\t7\n3.125\t8\n"), F64, "1.2 7 / 3.125 8");
    assert_reads(put_text("weight\n1,5\n2,25\n"), (TsReadOptions){.type = TS_F64, .decimal_mark = ','},
                 "1.5 / 2.25");
    assert_reads(put_text("a;b\n714,5 \x80;1\n2 \x80;\x81\n"), (TsReadOptions){.drop = "b"}, "714.5 / 2");
    assert_reads(put_text("₹4.5,1\n₹2,3\n"), F64, "4.5 1 / 2 3");
    assert_refused(put_text("x,y\nR$ 4.50,1\nR$ 2.00,2\n"), F64, "numbers with text");
    assert_refused(put_text("x,y\n4.50 zł,1\n2.00 zł,2\n"), F64, "numbers with text");
    g_autoptr(GString) late = g_string_new(NULL);
    for (int i = 0; i < 1100; i++)
        g_string_append_printf(late, "%d;%d\n", i % 7, i % 5);
    assert_refused(put_string(g_string_append(late, "1.200;3\n")), F64,
                   "line 1101: the point in '1.200' is ambiguous");
    assert_refused(put_text("x,y\n5.1 cm,1\n4.9 cm,2\n"), F64, "numbers with text, such as '5.1 cm'");

    g_autoptr(TsDataset) dataset =
        must_read(put_text("1,a b\n2,a\u00a0b\n3,c\n"), (TsReadOptions){.truth_column = "2"});
    assert_matrix(dataset->truth, "0 / 0 / 1");
}

static void f64_is_taken_where_f32_spoils_the_differences(G_GNUC_UNUSED void **state)
{
    static const struct {
        double near, far, step;
        TsType type;
    } cases[] = {
        {0, 0, 0.1, TS_F32},        {1e30, 1e30, 1e29, TS_F32}, {200000, -200000, 1, TS_F32},
        {1.7e9, 1.7e9, 20, TS_F64}, {0, 1e6, 0.01, TS_F64},     {0, 0, 1e-60, TS_F64},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (int row = 0; row < 5000; row++) /* the last fifth is far */
            g_string_append_printf(text, "%.17g\n",
                                   (row < 4000 ? cases[i].near : cases[i].far) + row % 7 * cases[i].step);
        g_autoptr(TsDataset) dataset = must_read(put_string(text), (TsReadOptions){.may_widen = TRUE});
        assert_int_equal(dataset->samples->type, cases[i].type);
    }
}

static int by_value(const void *a, const void *b)
{
    return (*(const gint64 *)a > *(const gint64 *)b) - (*(const gint64 *)a < *(const gint64 *)b);
}

/* Integers, or counts that are mostly small; each column may be sorted. */
static const char *put_random(Dice *dice, gint64 rows, gint64 columns)
{
    static const gint64 ranges[] = {2, 5, 10, 100, 1000, 100000};
    gint64 range = ranges[roll(dice, G_N_ELEMENTS(ranges))];
    gboolean are_counts = roll(dice, 3) == 0, may_sort = roll(dice, 2);
    g_autofree gint64 *values = g_new(gint64, rows * columns);
    for (gint64 i = 0; i < rows * columns; i++)
        values[i] = roll(dice, are_counts ? 1 + roll(dice, 1 + roll(dice, range)) : range);
    for (gint64 column = 0; column < columns; column++)
        if (may_sort && roll(dice, 3) > 0)
            qsort(values + column * rows, rows, sizeof *values, by_value);
    g_autoptr(GString) text = g_string_new(NULL);
    for (gint64 i = 0; i < rows * columns; i++)
        g_string_append_printf(text, "%" G_GINT64_FORMAT "%c", values[i % columns * rows + i / columns],
                               (i + 1) % columns ? ',' : '\n');
    return put_string(text);
}

static void random_tables_lose_nothing(G_GNUC_UNUSED void **state)
{
    const int tables = 2000;
    int refused = 0;
    for (int seed = 0; seed < tables; seed++) {
        Dice dice = {.seed = seed};
        gint64 rows = 2 + roll(&dice, seed % 2 ? 20 : 200), columns = 1 + roll(&dice, 6);
        g_autoptr(GError) error = NULL;
        g_autoptr(TsDataset) dataset = ts_dataset_read(put_random(&dice, rows, columns), &F32, &error);
        refused += dataset == NULL;
        if (dataset == NULL)
            print_message("seed %d, %d x %d: %s\n", seed, (int)rows, (int)columns, error->message);
        else if (dataset->samples->rows != rows || dataset->samples->columns != columns)
            fail_msg("seed %d: %s", seed, (const char *)dataset->notices->pdata[0]);
    }
    assert_in_range(refused, 0, tables / 200);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_column_is_judged_by_its_values_and_name),
        cmocka_unit_test(totals_are_left_out),
        cmocka_unit_test(statistics_are_left_out),
        cmocka_unit_test(a_repeated_header_is_left_out),
        cmocka_unit_test(text_below_the_samples_is_left_out),
        cmocka_unit_test(rows_that_only_resemble_totals_stay_in_their_place),
        cmocka_unit_test(a_first_line_of_numbers_is_judged_by_the_others),
        cmocka_unit_test(numbers_are_read_as_spreadsheets_show_them),
        cmocka_unit_test(f64_is_taken_where_f32_spoils_the_differences),
        cmocka_unit_test(random_tables_lose_nothing),
    };
    return run_in_scratch_folder(tests);
}
