/* For tests that read and write files. Each group runs in a temporary folder of its own. */
#pragma once

#include <gio/gio.h>
#include <glib/gstdio.h>

#include "base/array.h"
#include "io/dataset.h"
#include "testing.h"

static inline int enter_scratch_folder(void **state)
{
    g_setenv("GIO_USE_VFS", "local", TRUE);
    *state = g_dir_make_tmp("taihusim-test-XXXXXX", NULL);
    return *state == NULL || g_chdir(*state) != 0;
}

static inline int remove_scratch_folder(void **state)
{
    g_autofree char *path = *state;
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; (name = g_dir_read_name(folder)) != NULL;)
        g_remove(name);
    return g_rmdir(path);
}

#define run_in_scratch_folder(tests) \
    cmocka_run_group_tests(tests, enter_scratch_folder, remove_scratch_folder)

/* A `size` of -1 is the length of the string. Returns `path`. */
static inline const char *put_file(const char *path, gconstpointer bytes, gssize size)
{
    g_remove(path);
    assert_true(g_file_set_contents_full(path, bytes, size, G_FILE_SET_CONTENTS_NONE, 0666, NULL));
    return path;
}

static inline const char *put_text(const char *text)
{
    return put_file("data", text, -1);
}

static inline const char *put_string(const GString *string)
{
    return put_file("data", string->str, (gssize)string->len);
}

/* Appends one gzip member. */
static inline void append_gzip(GString *to, const char *bytes, gsize size)
{
    g_autoptr(GZlibCompressor) gzip = g_zlib_compressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP, 1);
    gsize room = 2 * size + 64, taken = 0, made = 0;
    g_autofree char *packed = g_malloc(room);
    assert_int_equal(g_converter_convert(G_CONVERTER(gzip), bytes, size, packed, room,
                                         G_CONVERTER_INPUT_AT_END, &taken, &made, NULL),
                     G_CONVERTER_FINISHED);
    g_string_append_len(to, packed, (gssize)made);
}

#define F32 ((TsReadOptions){.type = TS_F32})
#define F64 ((TsReadOptions){.type = TS_F64})

static inline TsDataset *must_read(const char *path, TsReadOptions options)
{
    g_autoptr(GError) error = NULL;
    TsDataset *dataset = ts_dataset_read(path, &options, &error);
    assert_string_equal(error ? error->message : "", "");
    return dataset;
}

static inline void assert_refused(const char *path, TsReadOptions options, const char *text)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(TsDataset) dataset = ts_dataset_read(path, &options, &error);
    assert_error(error, TS_ERROR_INPUT, text);
    assert_null(dataset);
}

/* `expected` is written "1 2 / 3 4". */
static inline void assert_matrix(const TsArray *matrix, const char *expected)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (gint64 row = 0; row < matrix->rows; row++) {
        g_string_append(text, row > 0 ? " / " : "");
        for (gint64 column = 0; column < matrix->columns; column++)
            g_string_append_printf(text, "%s%.15g", column > 0 ? " " : "", ts_array_get(matrix, row, column));
    }
    assert_string_equal(text->str, expected);
}

static inline void assert_reads(const char *path, TsReadOptions options, const char *expected)
{
    g_autoptr(TsDataset) dataset = must_read(path, options);
    assert_matrix(dataset->samples, expected);
}

static inline void assert_notice(const TsDataset *dataset, const char *text)
{
    for (guint i = 0; i < dataset->notices->len; i++)
        if (strstr(dataset->notices->pdata[i], text) != NULL)
            return;
    fail_msg("no notice says \"%s\"", text);
}

/* A seeded sequence of whole numbers from 0 to limit - 1. */
typedef struct {
    guint64 seed, drawn;
} Dice;

static inline gint64 roll(Dice *dice, gint64 limit)
{
    return (gint64)(ts_random(dice->seed, 0, dice->drawn++) * limit);
}
