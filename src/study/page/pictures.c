/* The figures of a page. Plots and outputs are links to the files beside it. */
#include "study/page/pictures.h"

#include <gdk-pixbuf/gdk-pixbuf.h>

#include "study/page/html.h"
#include "study/sweep/files.h"
#include "study/sweep/job-keys.h"

#define MOST_IMAGES 48
#define MOST_CLASSES 32    /* that a key lists */
#define MOST_PIXELS 4e7    /* of an image that is opened for the page's sake */
#define ORIGINAL_SIDE 1000 /* in pixels, of its copy in the page */

static void add_plot(GPtrArray *figures, const TsSweep *sweep, const TsSection *plot)
{
    g_autofree char *name = ts_plot_name(sweep->experiment, plot), *link = ts_html_link(name);
    g_autofree char *path = g_strconcat(sweep->store->folder, "/", name, ".svg", NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return;
    GString *figure = g_string_new(NULL);
    ts_html_add(figure,
                "<figure><picture><source media='screen and (max-width: 560px)' srcset='%s" TS_NARROW_ENDING
                "'>"
                "<img src='%s.svg' alt='%s'></picture>\n<figcaption class='downloads'>Download as <a "
                "href='%s.svg'>SVG</a>, "
                "<a href='%s.png'>PNG</a> or <a href='%s.pdf'>PDF</a>.</figcaption></figure>\n",
                link, link, ts_section_words(plot, "title", ts_experiment_title(sweep->experiment)), link,
                link, link);
    g_ptr_array_add(figures, g_string_free(figure, FALSE));
}

/* ---- The map of an image ---- */

/* NULL unless it is a PNG or JPEG of a fair size: other formats may have bands that no screen shows. */
static GdkPixbuf *open_picture(const char *path)
{
    int width = 0, height = 0;
    GdkPixbufFormat *format = path ? gdk_pixbuf_get_file_info(path, &width, &height) : NULL;
    g_autofree char *name = format ? gdk_pixbuf_format_get_name(format) : g_strdup("");
    if ((!g_str_equal(name, "png") && !g_str_equal(name, "jpeg")) || (double)width * height > MOST_PIXELS)
        return NULL;
    g_autoptr(GdkPixbuf) stored = gdk_pixbuf_new_from_file(path, NULL);
    return stored ? gdk_pixbuf_apply_embedded_orientation(stored) : NULL;
}

/* A small copy goes into the page itself, which may be read far from the data. */
static void add_original(GPtrArray *figures, GdkPixbuf *original, const char *path)
{
    int width = gdk_pixbuf_get_width(original), height = gdk_pixbuf_get_height(original);
    double scale = MIN((double)ORIGINAL_SIDE / MAX(width, height), 1);
    g_autoptr(GdkPixbuf) small = gdk_pixbuf_scale_simple(original, MAX((int)(width * scale), 1),
                                                         MAX((int)(height * scale), 1), GDK_INTERP_BILINEAR);
    g_autofree char *bytes = NULL, *name = g_filename_display_basename(path);
    gsize size = 0;
    if (small == NULL ||
        !gdk_pixbuf_save_to_buffer(small, &bytes, &size, "jpeg", NULL, "quality", "85", NULL))
        return;
    g_autofree char *encoded = g_base64_encode((const guchar *)bytes, size);
    GString *figure = g_string_new(NULL);
    ts_html_add(figure,
                "<figure><img src='data:image/jpeg;base64,%s' alt='%s'>\n<figcaption>The original, "
                "%s.</figcaption></figure>\n",
                encoded, name, name);
    g_ptr_array_add(figures, g_string_free(figure, FALSE));
}

typedef struct {
    guint32 colour; /* in the map, as 0xRRGGBB */
    double pixels;
    double sums[3]; /* of red, green and blue in the original */
} Class;

static const guchar *pixel_at(const GdkPixbuf *image, int x, int y)
{
    return gdk_pixbuf_read_pixels(image) + (gsize)y * gdk_pixbuf_get_rowstride(image) +
           (gsize)x * gdk_pixbuf_get_n_channels(image);
}

/* Returns their count, or 0 if there are too many. `original` is of the map's size, or NULL. */
static int find_classes(const GdkPixbuf *map, const GdkPixbuf *original, Class classes[MOST_CLASSES])
{
    int count = 0, width = gdk_pixbuf_get_width(map), height = gdk_pixbuf_get_height(map);
    for (int y = 0; y < height; y++) {
        const guchar *mapped = pixel_at(map, 0, y), *seen = original ? pixel_at(original, 0, y) : NULL;
        int map_step = gdk_pixbuf_get_n_channels(map),
            step = original ? gdk_pixbuf_get_n_channels(original) : 0;
        for (int x = 0; x < width; x++, mapped += map_step) {
            guint32 colour = (guint32)mapped[0] << 16 | (guint32)mapped[1] << 8 | mapped[2];
            int i = 0;
            while (i < count && classes[i].colour != colour)
                i++;
            if (i == MOST_CLASSES)
                return 0;
            if (i == count)
                classes[count++] = (Class){.colour = colour};
            classes[i].pixels++;
            for (int channel = 0; seen != NULL && channel < 3; channel++)
                classes[i].sums[channel] += seen[(gsize)x * step + channel];
        }
    }
    return count;
}

static int by_area(const void *a, const void *b)
{
    double first = ((const Class *)a)->pixels, second = ((const Class *)b)->pixels;
    return (first < second) - (first > second);
}

static void add_key(GString *figure, const char *map_path, const GdkPixbuf *original)
{
    g_autoptr(GdkPixbuf) map = open_picture(map_path);
    if (map == NULL)
        return;
    int width = gdk_pixbuf_get_width(map), height = gdk_pixbuf_get_height(map);
    if (original != NULL &&
        (gdk_pixbuf_get_width(original) != width || gdk_pixbuf_get_height(original) != height))
        original = NULL;
    Class classes[MOST_CLASSES];
    int count = find_classes(map, original, classes);
    if (count == 0)
        return;
    qsort(classes, count, sizeof *classes, by_area);
    ts_html_add(figure,
                " Key: each class's colour in the map%s, and its share of the area.\n<ul class='key'>",
                original ? " (square), its mean colour in the original (disc)" : "");
    for (const Class *class = classes; class < classes + count; class ++) {
        ts_html_add(figure, "<li><i style='background: #%06x'></i>", class->colour);
        if (original != NULL)
            ts_html_add(figure, "<i style='background: rgb(%.0f, %.0f, %.0f)'></i>",
                        class->sums[0] / class->pixels, class->sums[1] / class->pixels,
                        class->sums[2] / class->pixels);
        ts_html_add(figure, " %s", ts_html_percent(class->pixels / width / height).text);
    }
    ts_html_add(figure, "</ul>");
}

/* ---- Outputs ---- */

typedef struct {
    TsSweep *sweep;
    GPtrArray *figures;
    char *data_path;     /* of the latest map's image, which is shown once for all its maps */
    GdkPixbuf *original; /* or NULL */
} Gallery;

static void show_original(Gallery *gallery, const TsPoint *point)
{
    const TsSetting *data = ts_point_setting(point, "data");
    g_autofree char *path = data ? ts_setting_input(gallery->sweep->experiment, point, data) : NULL;
    if (g_strcmp0(path, gallery->data_path) == 0)
        return;
    g_free(gallery->data_path);
    g_clear_object(&gallery->original);
    gallery->data_path = g_steal_pointer(&path);
    gallery->original = open_picture(gallery->data_path);
    if (gallery->original != NULL)
        add_original(gallery->figures, gallery->original, gallery->data_path);
}

static const char *caption_of(const TsSetting *output)
{
    static const char *const captions[][2] = {{"segmented", "The map of the classes"},
                                              {"plot", "The clusters"},
                                              {"dendrogram", "The dendrogram"},
                                              {"bannerplot", "The banner plot of the merges"}};
    for (gsize i = 0; i < G_N_ELEMENTS(captions); i++)
        if (g_str_equal(output->key, captions[i][0]))
            return captions[i][1];
    return output->key;
}

static void add_output(Gallery *gallery, TsPoint *point, const TsSetting *output)
{
    gboolean is_map = g_str_equal(output->key, "segmented");
    if (is_map)
        show_original(gallery, point);
    g_autofree char *name = ts_store_link(gallery->sweep->store, point, output), *link = ts_html_link(name);
    g_autofree char *label = ts_point_label(point, NULL);
    GString *figure = g_string_new(NULL);
    ts_html_add(figure, "<figure><a href='%s'><img src='%s' alt='%s'></a>\n<figcaption>%s%s%s.", link, link,
                caption_of(output), caption_of(output), *label ? ", with " : "", label);
    if (is_map) {
        g_autofree char *path = g_build_filename(gallery->sweep->store->folder, name, NULL);
        add_key(figure, path, gallery->original);
    }
    ts_html_add(figure, "</figcaption></figure>\n");
    g_ptr_array_add(gallery->figures, g_string_free(figure, FALSE));
}

GPtrArray *ts_pictures(TsSweep *sweep)
{
    Gallery gallery = {.sweep = sweep, .figures = g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(GPtrArray) plots = ts_experiment_sections(sweep->experiment, "plot");
    for (guint i = 0; i < plots->len; i++)
        add_plot(gallery.figures, sweep, plots->pdata[i]);
    const GPtrArray *points = sweep->experiment->points;
    for (guint i = 0; i < points->len && gallery.figures->len < plots->len + MOST_IMAGES; i++) {
        TsPoint *point = points->pdata[i];
        for (guint j = 0; point->result != NULL && j < point->settings->len; j++) {
            const TsSetting *setting = &g_array_index(point->settings, TsSetting, j);
            if (ts_setting_is_output(point, setting) &&
                g_regex_match_simple("\\.(png|svg)$", setting->value, G_REGEX_CASELESS, 0))
                add_output(&gallery, point, setting);
        }
    }
    g_free(gallery.data_path);
    g_clear_object(&gallery.original);
    return gallery.figures;
}
