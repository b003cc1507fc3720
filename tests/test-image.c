/* Images in, and maps of their classes out. */
#include <gdk-pixbuf/gdk-pixbuf.h>

#include "files.h"
#include "io/output.h"
#include "views/cluster-plots.h"

static GdkPixbuf *image_of(int width, int height, int channels, const guint8 *bytes)
{
    return gdk_pixbuf_new_from_data(bytes, GDK_COLORSPACE_RGB, channels == 4, 8, width, height,
                                    width * channels, NULL, NULL);
}

static const char *put_grey(const char *type, int width, int height, const guint8 *levels)
{
    g_autofree guint8 *bytes = g_malloc_n((gsize)width * height, 3);
    for (int i = 0; i < 3 * width * height; i++)
        bytes[i] = levels[i / 3];
    g_autoptr(GdkPixbuf) image = image_of(width, height, 3, bytes);
    assert_true(gdk_pixbuf_save(image, "data", type, NULL, NULL));
    return "data";
}

static const guint8 counting[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

static void a_pixel_is_a_sample(G_GNUC_UNUSED void **state)
{
    g_autoptr(GdkPixbuf) colour = image_of(2, 2, 3, counting);
    for (const char *const *type = (const char *const[]){"png", "tiff", NULL}; *type != NULL; type++) {
        assert_true(gdk_pixbuf_save(colour, "data", *type, NULL, NULL));
        assert_reads("data", F32, "1 2 3 / 4 5 6 / 7 8 9 / 10 11 12");
    }
    assert_reads(put_grey("jpeg", 2, 1, (const guint8[]){128, 128}), F32, "128 / 128");

    g_autoptr(GdkPixbuf) translucent = image_of(2, 1, 4, counting);
    assert_true(gdk_pixbuf_save(translucent, "data", "png", NULL, NULL));
    g_autoptr(TsDataset) dataset = must_read("data", F32);
    assert_matrix(dataset->samples, "1 2 3 / 5 6 7");
    assert_notice(dataset, "transparency");
}

static void a_whole_block_is_a_sample(G_GNUC_UNUSED void **state)
{
    g_autoptr(TsDataset) dataset = must_read(put_grey("png", 5, 3, counting), (TsReadOptions){.patch = 2});
    assert_matrix(dataset->samples, "1 2 6 7 / 3 4 8 9");
    assert_notice(dataset, "4 x 2 of its 5 x 3 pixels");
    assert_refused("data", (TsReadOptions){.patch = 4}, "give at most 3");
    assert_refused(put_text("BMI,age\n20,30\n"), (TsReadOptions){.patch = 2},
                   "not an image; leave out --patch");
}

static void filters_spread_or_remove_a_speck(G_GNUC_UNUSED void **state)
{
    const char *path = put_grey("png", 7, 1, (const guint8[]){0, 0, 160, 0, 0, 16, 16});
    assert_reads(path, (TsReadOptions){.filter = "gaussian"}, "10 / 40 / 60 / 41 / 15 / 11 / 15");
    assert_reads(path, (TsReadOptions){.filter = "median"}, "0 / 0 / 0 / 0 / 0 / 16 / 16");
    assert_refused(path, (TsReadOptions){.filter = "box"}, "--filter: 'box'");
    assert_reads(put_grey("png", 1, 3, (const guint8[]){0, 160, 0}), (TsReadOptions){.filter = "gaussian"},
                 "40 / 60 / 40");
}

static void truncated_images_are_refused(G_GNUC_UNUSED void **state)
{
    guint8 noise[64 * 64];
    Dice dice = {0};
    for (gsize i = 0; i < sizeof noise; i++)
        noise[i] = roll(&dice, 256);
    for (const char *const *type = (const char *const[]){"png", "jpeg", "tiff", NULL}; *type; type++) {
        g_autofree char *bytes = NULL;
        gsize size = 0;
        assert_true(g_file_get_contents(put_grey(*type, 64, 64, noise), &bytes, &size, NULL));
        assert_refused(put_file("data", bytes, (gssize)size * 3 / 4), F32, "the image");
    }
}

static void an_image_over_the_limit_is_refused(G_GNUC_UNUSED void **state)
{
    g_autofree char *bytes = NULL;
    gsize size = 0;
    assert_true(g_file_get_contents(put_grey("jpeg", 1, 1, counting), &bytes, &size, NULL));
    char *frame = memmem(bytes, size, "\xff\xc0", 2);
    memset(frame + 5, 0x50, 4); /* the height and the width */
    assert_refused(put_file("data", bytes, (gssize)size), F32, "20560 x 20560 is more than the limit");
}

static void the_map_gives_each_block_its_class_and_reads_in_grey(G_GNUC_UNUSED void **state)
{
    g_autoptr(GArray) none = g_array_new(FALSE, FALSE, sizeof(gint64));
    float levels[7 * 4] = {0}; /* no class has a colour of its own */
    TsArray samples = {levels, TS_F32, 7, 4, 4};
    const TsDataset image = {
        .samples = &samples, .image_width = 15, .image_height = 3, .patch = 2, .dropped = none};
    gint32 classes[] = {0, 1, 2, 3, 4, 5, 6};
    const TsArray labels = {classes, TS_I32, 7, 1, 1};
    assert_true(ts_segmented_write("map.png", &image, &labels, NULL));
    g_autoptr(GdkPixbuf) map = gdk_pixbuf_new_from_file("map.png", NULL);
    assert_int_equal(gdk_pixbuf_get_width(map), 15);
    assert_int_equal(gdk_pixbuf_get_height(map), 3);
    double previous = -100;
    for (gsize x = 0; x < 15; x++) {
        const guint8 *top = gdk_pixbuf_read_pixels(map) + 3 * x;
        double grey = 0.2126 * top[0] + 0.7152 * top[1] + 0.0722 * top[2];
        assert_true(x % 2 == 0 && x < 14 ? grey > previous + 10 : grey == previous);
        assert_memory_equal(top, top + 2L * gdk_pixbuf_get_rowstride(map), 3);
        previous = grey;
    }
    g_autoptr(GError) error = NULL;
    assert_false(ts_segmented_write("map.png", &(TsDataset){0}, &labels, &error));
    assert_error(error, TS_ERROR_INPUT, "not an image");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pixel_is_a_sample),
        cmocka_unit_test(a_whole_block_is_a_sample),
        cmocka_unit_test(filters_spread_or_remove_a_speck),
        cmocka_unit_test(truncated_images_are_refused),
        cmocka_unit_test(an_image_over_the_limit_is_refused),
        cmocka_unit_test(the_map_gives_each_block_its_class_and_reads_in_grey),
    };
    return run_in_scratch_folder(tests);
}
