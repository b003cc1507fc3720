/* libFuzzer targets for the readers. FUZZ_TARGET names one; tests/fuzz/run builds and runs them all.
 *
 * An input's first byte chooses the options. The rest follows the target's magic, so that every input reaches
 * that target's parser. A read must end in sound samples, or in a TS_ERROR_INPUT. */
#include <math.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "io/dataset.h"

int LLVMFuzzerTestOneInput(const guint8 *data, size_t size);

typedef struct {
    const char *name, *magic;
    gsize magic_bytes;
    const char *format; /* for one that has no magic */
} Target;

static const Target *chosen_target(void)
{
    static const Target targets[] = {
        {"table", "", 0},
        {"truth", "", 0},
        {"npy", "\x93NUMPY", 6},
        {"idx", "\0\0", 2},
        {"gzip", "\x1f\x8b\x08", 3},
        {"zip", "PK\x03\x04", 4},
        {"tar", "", 0},
        {"bzip2", "BZh", 3},
        {"arff", "", 0, "arff"},
        {"libsvm", "", 0, "libsvm"},
        {"mtx", "%%MatrixMarket matrix ", 22},
        {"edges", "", 0, "edges"},
        {"fvecs", "", 0, "fvecs"},
        {"bvecs", "", 0, "bvecs"},
        {"png", "\x89PNG", 4},
        {"tiff", "II", 2},
        {"jpeg", "\xff\xd8\xff", 3},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(targets); i++)
        if (g_strcmp0(g_getenv("FUZZ_TARGET"), targets[i].name) == 0)
            return &targets[i];
    g_error("set FUZZ_TARGET to one of the targets in " __FILE__);
}

static TsReadOptions options_from(guint8 bits)
{
    static const char *const missing[] = {NULL, "error", "drop", "mean"};
    return (TsReadOptions){
        .missing = missing[bits & 3],
        .type = bits & 4 ? TS_F64 : TS_F32,
        .drop = bits & 8 ? (bits & 32 ? "x" : "1") : NULL,
        .keep_sparse = (bits & 64) != 0,
        .truth_column = bits & 16 ? "2" : NULL,
    };
}

/* A few bytes may describe a sound matrix or image of gigabytes. Linked in place of the library's check, this
 * makes the host seem small, so that such inputs end quickly. */
gboolean __wrap_ts_host_can_hold(double bytes, const char *what, GError **error); // NOLINT: the linker's name
gboolean __wrap_ts_host_can_hold(double bytes, const char *what, GError **error)  // NOLINT
{
    const double most_bytes = 8e6;
    if (bytes > most_bytes)
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "%s is too large to fuzz", what);
    return bytes <= most_bytes;
}

static int memory_file(const char *magic, gsize magic_bytes, const guint8 *data, gsize size)
{
    int fd = memfd_create("input", 0);
    g_assert_cmpint(write(fd, magic, magic_bytes), ==, magic_bytes);
    g_assert_cmpint(write(fd, data, size), ==, size);
    return fd;
}

static void check_dataset(const TsDataset *dataset)
{
    const TsArray *samples = dataset->samples;
    g_assert_true(samples->rows > 0 && (samples->columns > 0) == (dataset->entries == NULL));
    g_assert_true(dataset->truth == NULL || dataset->truth->rows == samples->rows);
    g_assert_true(dataset->column_names == NULL || g_strv_length(dataset->column_names) == samples->columns);
    for (gint64 row = 0; row < samples->rows; row++) {
        g_assert_true(dataset->truth == NULL || ts_array_get(dataset->truth, row, 0) >= 0);
        for (gint64 column = 0; column < samples->columns; column++)
            g_assert_true(isfinite(ts_array_get(samples, row, column)));
    }
    for (guint i = 0; i < dataset->notices->len; i++)
        g_assert_true(g_utf8_validate(dataset->notices->pdata[i], -1, NULL));
}

static void check_read(const char *path, const TsReadOptions *options)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(TsDataset) dataset = ts_dataset_read(path, options, &error);
    if (dataset == NULL) {
        g_assert_error(error, TS_ERROR, TS_ERROR_INPUT);
        g_assert_true(g_utf8_validate(error->message, -1, NULL));
        return;
    }
    g_assert_no_error(error);
    check_dataset(dataset);
}

int LLVMFuzzerTestOneInput(const guint8 *data, size_t size)
{
    static const guint8 three_samples[] = "1,2\n?,4\n5,6";
    const Target *target = chosen_target();
    if (size == 0)
        return 0;
    TsReadOptions options = options_from(data[0]);
    options.format = target->format;
    int input = memory_file(target->magic, target->magic_bytes, data + 1, size - 1);
    int samples = memory_file("", 0, three_samples, sizeof three_samples - 1);
    g_autofree char *input_path = g_strdup_printf("/proc/self/fd/%d", input);
    g_autofree char *samples_path = g_strdup_printf("/proc/self/fd/%d", samples);
    if (g_str_equal(target->name, "truth"))
        check_read(samples_path, &(TsReadOptions){.missing = "drop", .truth_path = input_path});
    else
        check_read(input_path, &options);
    close(input);
    close(samples);
    return 0;
}
