/* .npy and IDX files, written out byte by byte. */
#include "files.h"

#define BYTES(literal) literal, sizeof(literal) - 1

static const char *put_npy(int version, const char *type, const char *order, const char *shape,
                           const char *data, gsize size)
{
    g_autofree char *header =
        g_strdup_printf("{'descr': %s, 'fortran_order': %s, 'shape': %s, }  \n", type, order, shape);
    const char numbers[6] = {(char)version, 0, (char)strlen(header)};
    g_autoptr(GString) file = g_string_new("\x93NUMPY");
    g_string_append_len(file, numbers, version == 1 ? 4 : 6);
    return put_string(g_string_append_len(g_string_append(file, header), data, (gssize)size));
}

static void every_real_type_reads_in_both_byte_orders(G_GNUC_UNUSED void **state)
{
    static const struct {
        const char *type, *big_endian;
        gsize size;
        const char *value;
    } cases[] = {
        {"b1", BYTES("\x01"), "1"},
        {"u1", BYTES("\xfe"), "254"},
        {"i1", BYTES("\xfe"), "-2"},
        {"u2", BYTES("\xff\xfe"), "65534"},
        {"i2", BYTES("\xff\xfe"), "-2"},
        {"u4", BYTES("\xff\xff\xff\xfe"), "4294967294"},
        {"i4", BYTES("\xfe\xff\xff\xff"), "-16777217"},
        {"u8", BYTES("\x80\0\0\0\0\0\0\0"), "9.22337203685478e+18"},
        {"i8", BYTES("\xff\xff\xff\xff\xff\xff\xff\xfe"), "-2"},
        {"f2", BYTES("\xc1\x00"), "-2.5"},
        {"f2", BYTES("\x02\x00"), "3.0517578125e-05"},
        {"f4", BYTES("\xc0\x20\0\0"), "-2.5"},
        {"f8", BYTES("\x3f\xb9\x99\x99\x99\x99\x99\x9a"), "0.1"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        char little_endian[8];
        for (gsize byte = 0; byte < cases[i].size; byte++)
            little_endian[byte] = cases[i].big_endian[cases[i].size - 1 - byte];
        g_autofree char *big = g_strdup_printf("'>%s'", cases[i].type);
        g_autofree char *little = g_strdup_printf("'<%s'", cases[i].type);
        assert_reads(put_npy(1, big, "False", "(1,)", cases[i].big_endian, cases[i].size), F64,
                     cases[i].value);
        assert_reads(put_npy(1, little, "False", "(1,)", little_endian, cases[i].size), F64, cases[i].value);
    }
    const long double wide = -2.5L;
    g_autofree char *type = g_strdup_printf("'=f%zu'", sizeof wide);
    assert_reads(put_npy(1, type, "False", "(1,)", (const char *)&wide, sizeof wide), F64, "-2.5");
}

static void further_axes_are_flattened_in_either_order(G_GNUC_UNUSED void **state)
{
    static const char counting[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
    for (int version = 1; version <= 3; version++) {
        assert_reads(put_npy(version, "'|u1'", "False", "(2L,)", counting, 2), F32, "0 / 1");
        assert_reads(put_npy(version, "'|u1'", "False", "(2, 2, 3)", counting, 12), F32,
                     "0 1 2 3 4 5 / 6 7 8 9 10 11");
        assert_reads(put_npy(version, "'|u1'", "True", "(2, 2, 3)", counting, 12), F32,
                     "0 4 8 2 6 10 / 1 5 9 3 7 11");
    }
}

static void unsound_arrays_are_refused(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][3] = {
        {"'|O'", "(4,)", "Python objects"},
        {"'<c8'", "(4,)", "type <c8"},
        {"[('x', '<f4')]", "(1,)", "records"},
        {"'|u1'", "()", "a single number"},
        {"'|u1'", "(0, 4)", "the array is empty"},
        {"'|u1'", "(-4,)", "lacks a valid"},
        {"'|u1'", "(3,)", "more than its header promises"},
        {"'|u1'", "(5,)", "truncated"},
        {"'<f8'", "(1000000000, 1000)", "promises 8.00 TB"},
        {"'<f8'", "(4294967296, 4294967296, 99999999999999999999999)", "truncated"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(put_npy(1, cases[i][0], "False", cases[i][1], BYTES("abcd")), F32, cases[i][2]);
    assert_refused(put_npy(4, "'|u1'", "False", "(1,)", BYTES("a")), F32, "version");
}

static void values_that_are_not_finite_name_their_row(G_GNUC_UNUSED void **state)
{
    const double values[] = {1, 2, 3, NAN, 5, 1e300};
    const char *path = put_npy(1, "'=f8'", "False", "(3, 2)", (const char *)values, sizeof values);
    assert_refused(path, F64, "row 2, column 2: NaN");
    assert_reads(path, (TsReadOptions){TS_F64, .missing = "drop"}, "1 2 / 5 1e+300");
    assert_refused(path, (TsReadOptions){TS_F32, .missing = "drop"}, "row 3, column 2: 1e+300 overflows f32");
    assert_reads(path, (TsReadOptions){TS_F32, .drop = "2"}, "1 / 3 / 5");
    assert_refused(put_npy(1, "'>f2'", "False", "(1,)", BYTES("\x7c\0")), F64,
                   "row 1, column 1: the value is inf");
}

static void idx_reads_whole_or_not_at_all(G_GNUC_UNUSED void **state)
{
    static const char idx[] = "\0\0\x0b\x03\0\0\0\x02\0\0\0\x01\0\0\0\x02"
                              "\0\x01\x01\0\xff\xff\0\x04";
    for (gsize size = 4; size < sizeof idx; size++) {
        g_autoptr(GString) packed = g_string_new(NULL);
        append_gzip(packed, idx, size);
        const char *paths[] = {put_file("plain", idx, (gssize)size), put_string(packed)};
        for (gsize i = 0; i < G_N_ELEMENTS(paths); i++) {
            if (size == sizeof idx - 1)
                assert_reads(paths[i], F32, "1 256 / -1 4");
            else
                assert_refused(paths[i], F32, "truncated");
        }
    }
}

/* Gzipped noise is long enough that it might hold what the header promises. */
static void sizes_over_the_limits_are_refused_at_once(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][2] = {
        {"\0\0\x08\x02\x80\0\0\0\0\0\0\x01", "limit of 2,147,483,647 samples"},
        {"\0\0\x08\x02\0\0\0\x01\x01\0\0\x01", "limit of 16,777,216 values"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) packed = g_string_new(NULL);
        g_autoptr(GString) plain = g_string_new_len(cases[i][0], 12);
        for (Dice dice = {0}; plain->len < 2200000;)
            g_string_append_c(plain, (char)roll(&dice, 256));
        append_gzip(packed, plain->str, plain->len);
        assert_refused(put_string(packed), F32, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_real_type_reads_in_both_byte_orders),
        cmocka_unit_test(further_axes_are_flattened_in_either_order),
        cmocka_unit_test(unsound_arrays_are_refused),
        cmocka_unit_test(values_that_are_not_finite_name_their_row),
        cmocka_unit_test(idx_reads_whole_or_not_at_all),
        cmocka_unit_test(sizes_over_the_limits_are_refused_at_once),
    };
    return run_in_scratch_folder(tests);
}
