/* Delimited text as people save it. */
#include <fcntl.h>
#include <unistd.h>

#include "files.h"

static const char clean[] = "1.5 -2 30 / 4 0.25 6000";

static void dialects_read_as_the_clean_file(G_GNUC_UNUSED void **state)
{
    static const char *const forms[] = {
        "1.5,-2,30\n4,0.25,6000\n",
        "1.5, -2, 30\r\n4, .25, 6000.",
        "1,5;-2;30\r4;0,25;6000\r",
        "1,5;-2;30\n4;0,25;6.000\n",
        "1,5;\u22122;30\n4;0,25;6\u00a0000\n",
        "1.5;-2;30;\n4;0.25;6000;\n",
        "1.5\t-2\t30\n4\t0.25\t6,000\n",
        "1,5\t-2\t30\n4\t0,25\t6000\n",
        "  1.5   -2  30 \n\t4 0.25\t6000\n",
        "1,5 -2 30\n4 0,25 6000\n",
        "|1.5|-2|30|\n|4|0.25|6000|\n",
        "\xef\xbb\xbf\"1.5\",\"-2\",\"30\"\n\"4\",\"0.25\",\"6,000\"\n",
        "1.5e+000,-2.0E+000,3D1\n+4,2.5e-001,6e3\n\x1a",
        "# it's 5\" long, \"open\n\n1.5,-2,30 # note\n,,\n   \n#7,8,9\n4,0.25,6000\n\n",
        "% from Octave\n1.5,-2,30\n% 2 of 2\n4,0.25,6000\n",
        "% fat,b,c\n1.5,-2,30\n4,0.25,6000\n",
        "1,5;-2;30\n4;0,25;6\240000\n",
        "sep=;\na;b;c\n1,5;-2;30\n4;0,25;6000\n",
        "Survey of 2024, part 1\nRows,2\n\na,b,c\ncm,kg,s\n1.5,-2,30\n4,0.25,6000\n",
        "2,3,benign,malignant,\n1.5,-2,30\n4,0.25,6000\n",
        "Survey,,\n,,\n1.5,-2,30\n4,0.25,6000\n",
        "\"a\nb\",1.5,-2,30\n\"12 \"\"Main\"\", 3; 4\",4,0.25,6000\n",
        "Flat #5,1.5,-2,30,2024-01-31\n5\" nail,4,0.25,6000,31/01/2024\n",
    };
    for (gsize i = 0; i < G_N_ELEMENTS(forms); i++)
        assert_reads(put_text(forms[i]), F64, clean);
}

static void one_row_or_one_column_is_all_data(G_GNUC_UNUSED void **state)
{
    assert_reads(put_text("7"), F64, "7");
    assert_reads(put_text("1,5\n"), F64, "1 5");
    assert_reads(put_text("1,234\n5,678\n"), F64, "1 234 / 5 678");
    assert_reads(put_text("0,1,2\n"), F64, "0 1 2");
    assert_reads(put_text("0\n1\n\n10\n"), F64, "0 / 1 / 10");
    assert_reads(put_text("body weight\n0.5\n1\n"), F64, "0.5 / 1");
}

static void utf16_and_gzip_are_undone(G_GNUC_UNUSED void **state)
{
    static const char text[] = "\ufeffa\t\u00e9\tc\r\n1.5\t-2\t30\r\n4\t0.25\t6000\r\n";
    for (int form = 0; form < 4; form++) {
        gsize size = 0;
        g_autofree char *wide = g_convert(form & 1 ? text : text + strlen("\ufeffa\t\u00e9\tc\r\n"), -1,
                                          form & 2 ? "UTF-16LE" : "UTF-16BE", "UTF-8", NULL, &size, NULL);
        assert_reads(put_file("data", wide, (gssize)size), F64, clean);
        assert_refused(put_file("data", wide, (gssize)size - 1), F64, "its text is truncated");

        g_autoptr(GString) members = g_string_new(NULL);
        append_gzip(members, wide, 7);
        append_gzip(members, wide + 7, size - 7);
        assert_reads(put_string(members), F64, clean);
        assert_refused(put_string(g_string_truncate(members, members->len - 3)), F64,
                       "gzip stream is truncated");
    }
}

static void a_dash_is_standard_input(G_GNUC_UNUSED void **state)
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(write(ends[1], "1,2\n3,4\n", 8), 8);
    close(ends[1]);
    dup2(ends[0], STDIN_FILENO);
    assert_reads("-", F32, "1 2 / 3 4");
    assert_refused("-", F32, "standard input: it is empty");
}

static void the_header_names_the_kept_columns(G_GNUC_UNUSED void **state)
{
    g_autoptr(TsDataset) dataset =
        must_read(put_text("Flowers\nkind,\"a \"\"b\"\"\",gr\xf6\xdf,none\nrose,1,2,\niris,3,1,\n"), F32);
    assert_matrix(dataset->samples, "1 2 / 3 1");
    assert_true(g_strv_equal((const char *const *)dataset->column_names,
                             (const char *const[]){"a \"b\"", "gr\u00f6\u00df", NULL}));
    assert_notice(dataset, "line 1 ('Flowers') is not data");
    assert_notice(dataset, "column 1 (kind) holds text such as 'rose'");
    assert_notice(dataset, "column 4 (none) is empty");
    assert_int_equal(dataset->notices->len, 3);
}

static void what_the_reader_decides_gets_a_notice(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][3] = {
        {"x,caseid\n5,100\n6,101\n", "5 / 6", "--keep 2"},
        {",0,1\n0,7,8\n1,5,6\n", "7 8 / 5 6", "--keep 1"},
        {"land,2019,2020\nPeru,3,4\n", "3 4", "line 1 is a header of numbers"},
        {"tag,x\nred,1\n#f00,2\nblue,9\n#00f,8\n", "1 / 2 / 9 / 8", "read as samples: 2, from line 3"},
        {"tag,x\n#f00,2\n#00f,8\n", "2 / 8", "column 1 (tag) holds text"},
        {"#f00,2\nred,1\n# blue,9\n", "2 / 1", "left out as comments: 1, from line 3"},
        {"1,2\n#3,4\n5,0\n", "1 2 / 5 0", "left out as comments: 1, from line 2"},
        {"\"x\" \"y\"\n\"7\" 5 6\n\"3\" 7 8\n", "5 6 / 7 8", "column 1 holds row names"},
        {"\"x\"\n\"1\" 5\n\"2\" 7\n", "5 / 7", "column 1 holds row names"},
        {"x\ty\n1\t5\t6\n2\t7\t8\n", "5 6 / 7 8", "column 1 holds row names"},
        {"x\ty\n7\t5\t6\n12\t7\t8\n", "5 6 / 7 8", "column 1 holds row names"},
        {"x\n1 5\n2 7\n3 6\n", "5 / 7 / 6", "column 1 holds row names"},
        {"mpg cyl\n\"Mazda RX4\" 21 6\n\"Fiat 128\" 22 4\n", "21 6 / 22 4", "column 1 holds row names"},
        {"My data\n1 2 3\n4 5 6\n", "1 2 3 / 4 5 6", "line 1 ('My data') is not data"},
        {"x,Class\n5,0\n6,1\n", "5 / 6", "--truth-column"},
        {"9000 1\n3000 2\n7000 1\n", "9000 1 / 3000 2 / 7000 1",
         "of the variance, so the others hardly count"},
        {"5 7 1\n6 7 3\n", "5 7 1 / 6 7 3", "of no use to the clusters: column 2;"},
        {"1700000000\n1700000003\n", "1700000000 / 1700000000", "--precision f64"},
        {"1000.00001\n1000\n", "1000 / 1000", "--precision f64"},
        {"a,1\nb,2\nTotal,3\n", "1 / 2", "line 3 is a total"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(TsDataset) dataset = must_read(put_text(cases[i][0]), F32);
        assert_matrix(dataset->samples, cases[i][1]);
        assert_notice(dataset, cases[i][2]);
    }
    g_autoptr(TsDataset) plain = must_read(put_text("# a,b\nhumid,acid\n0.1,2\n# 5 of them\n3,4.7\n"), F32);
    assert_int_equal(plain->notices->len, 0);
}

static void faults_are_refused_with_their_place(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][2] = {
        {"0\n1\nNaN\n9\n", "line 3, column 1: NaN"},
        {"nan\n1\n", "line 1, column 1: NaN"},
        {"1,2\n3,-Infinity\n", "line 2, column 2: the value is infinite"},
        {"1,2\n3,4e38\n", "line 2, column 2: 4e+38 overflows f32; use --precision f64"},
        {"a,b\n1,2\n3,?\n", "line 3, column 2 (b): '?' is a missing value; --missing"},
        {"NA,2\n3,4\n", "line 1, column 1: 'NA'"},
        {"1,2\n#N/A,4\n", "line 2, column 1: '#N/A'"},
        {"1,2,3\n4,,6\n", "line 2, column 2: the cell is empty"},
        {"1,2\n3,four\n5,6\n", "line 2, column 2: 'four' is not a number"},
        {"one,2\n3,4\n5,6\n", "line 1, column 1: 'one' is not a number"},
        {"x\ty\nabout 1.5\t2\n3\t4\n5\t6\n", "line 2, column 1 (x): 'about 1.5'"},
        {"1,2\n0x10,4\n5,6\n", "'0x10' is not a number"},
        {"1,2,3\n4,5\n", "line 2, column 3: the line ends after 2 of 3 cells"},
        {"1,2\n3,4,5\n6,7,8\n", "line 1, column 3: the line ends"},
        {"1,2\n3,4\n5,6,7\n", "line 3, column 3: the line is longer"},
        {"\"a\r\nb\",1\r\nc,2\r\n\r\nd,?\r\n", "line 5, column 2"},
        {"1,2\n3,\"4\n5,6\n", "line 2 opens a quote"},
        {"1,234\t5\n6,789\t1\n",
         "line 1: the comma in '1,234' is ambiguous: it may mark decimals or thousands"},
        {"1,5;2,5\n3.5;4,5\n", "line 2, column 1: '3.5' does not have the decimal mark ','"},
        {"weight\n1,5\n2,25\n", "may be decimal commas"},
        {"x,y\n1,5,2,5\n3,5,4,5\n", "line 1 names 2 columns, but the lines below have 4"},
        {"a,b\n", "no column of numbers"},
        {"# nothing\n\n", "it is empty"},
        {"PK\x03\x04", "cannot unpack it"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(put_text(cases[i][0]), F32, cases[i][1]);
    assert_refused(put_file("data", "1,2\n3,\0004\n", 9), F32, "line 2 holds a NUL byte");
    assert_refused(put_file("data", "BM\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\xff", 18), F32, "the formats are");
    assert_refused("absent.csv", F32, "absent.csv: cannot open it");
    assert_refused(".", F32, "cannot read it");
}

static void lines_below_those_sampled_are_checked_too(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][2] = {{"1,x,\n", "line 5001, column 2: 'x'"},
                                           {"1,2,3\n", "line 5001, column 3: the cell holds a value"}};
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (int line = 0; line < 5000; line++)
            g_string_append(text, "1,2,\n");
        assert_refused(put_string(g_string_append(text, cases[i][0])), F32, cases[i][1]);
    }
}

static void a_line_over_the_limit_is_refused(G_GNUC_UNUSED void **state)
{
    g_autofree char *line = g_strnfill(TS_MAX_LINE_BYTES + 1, '1');
    assert_refused(put_text(line), F32, "line 1 is longer than the limit of 67,108,864 bytes");
}

static void missing_values_are_dropped_or_filled(G_GNUC_UNUSED void **state)
{
    const char *path = put_text("1,10\n?,20\n4,\nNaN,NA\n7,60\n");
    g_autoptr(TsDataset) dropped = must_read(path, (TsReadOptions){.missing = "drop"});
    assert_matrix(dropped->samples, "1 10 / 7 60");
    assert_notice(dropped, "3 of 5");
    assert_reads(path, (TsReadOptions){.missing = "mean"}, "1 10 / 4 20 / 4 30 / 4 30 / 7 60");
    assert_refused(path, (TsReadOptions){.missing = "zero"}, "--missing: 'zero' is not one of");
    assert_refused(put_text("1,?\n2,?\n"), (TsReadOptions){.missing = "mean"}, "column 2 has no value");
    assert_refused(put_text("1,?\n2,?\n"), (TsReadOptions){.missing = "drop"}, "no row is without");
    assert_refused(put_text("1\ninf\n"), (TsReadOptions){.missing = "drop"}, "line 2");
}

static void columns_are_standardized_before_they_are_rounded(G_GNUC_UNUSED void **state)
{
    TsReadOptions options = {.type = TS_F32, .standardize = TRUE};
    g_autoptr(TsDataset) dataset = must_read(put_text("1700000005,0.1,2\n1700000001,0.1,8\n"), options);
    assert_matrix(dataset->samples, "1 0 -1 / -1 0 1");
    options.scaling = dataset->scaling;
    assert_reads(put_text("1700000004,2.1,11\n"), options, "0.5 2 2");
    assert_refused(put_text("1,2\n"), options, "it has 2 columns");
}

static void columns_are_dropped_by_name_or_number(G_GNUC_UNUSED void **state)
{
    const char *path = put_text("id,a,b,c,c\n1,2,?,4,5\n6,7,1e99,9,0\n");
    assert_reads(path, (TsReadOptions){.drop = "ID, 3"}, "2 4 5 / 7 9 0");
    assert_reads(path, (TsReadOptions){.drop = "2-4", .keep = "id"}, "1 5 / 6 0");
    assert_refused(path, (TsReadOptions){.drop = "6"},
                   "no column '6'; give a number from 1 to 5 or a name: id");
    assert_refused(path, (TsReadOptions){.drop = "c"}, "more than one column 'c'");
    assert_refused(path, (TsReadOptions){.drop = "1-5"}, "no column of numbers is left");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dialects_read_as_the_clean_file),
        cmocka_unit_test(one_row_or_one_column_is_all_data),
        cmocka_unit_test(utf16_and_gzip_are_undone),
        cmocka_unit_test(a_dash_is_standard_input),
        cmocka_unit_test(the_header_names_the_kept_columns),
        cmocka_unit_test(what_the_reader_decides_gets_a_notice),
        cmocka_unit_test(faults_are_refused_with_their_place),
        cmocka_unit_test(lines_below_those_sampled_are_checked_too),
        cmocka_unit_test(a_line_over_the_limit_is_refused),
        cmocka_unit_test(missing_values_are_dropped_or_filled),
        cmocka_unit_test(columns_are_standardized_before_they_are_rounded),
        cmocka_unit_test(columns_are_dropped_by_name_or_number),
    };
    return run_in_scratch_folder(tests);
}
