/* JPEG, decoded by GdkPixbuf. */
#include <gdk-pixbuf/gdk-pixbuf.h>
#include <string.h>

#include "io/parsers.h"

enum {
    CHANNELS = 3
};

gboolean ts_is_jpeg(const TsSource *source)
{
    return ts_source_begins_with(source, "\xff\xd8\xff");
}

/* GdkPixbuf pads a truncated image with grey, and reports nothing. This skips the segments before the first
 * scan, since a thumbnail there has an end marker of its own. */
static gboolean is_whole(const guint8 *bytes, gsize size)
{
    const guint8 start_of_scan = 0xda;
    gsize at = 2;
    while (at + 4 <= size && bytes[at] == 0xff && bytes[at + 1] != start_of_scan)
        at += bytes[at + 1] == 0xff ? 1 : 2 + (bytes[at + 2] << 8 | bytes[at + 3]);
    return at < size && memmem(bytes + at, size - at, "\xff\xd9", 2) != NULL;
}

typedef struct {
    const TsSource *source;
    TsPixels *pixels;
    guint8 *block;
    GError *refusal;
} Room;

/* Runs before the loader allocates. A size of zero stops it. */
static void make_room(GdkPixbufLoader *loader, int width, int height, gpointer data)
{
    Room *room = data;
    if (room->pixels != NULL || room->refusal != NULL)
        return;
    room->pixels = ts_pixels_new(room->source, width, height, &room->refusal);
    if (room->pixels != NULL)
        room->block = ts_pixels_add_bands(room->pixels, room->source, CHANNELS, TS_LEVEL_U8, &room->refusal);
    if (room->block == NULL)
        gdk_pixbuf_loader_set_size(loader, 0, 0);
}

static void copy_image(GdkPixbuf *image, Room *room)
{
    TsPixels *pixels = room->pixels;
    guint8 *to = room->block;
    for (gsize y = 0; y < (gsize)pixels->height; y++) {
        const guint8 *from = gdk_pixbuf_read_pixels(image) + y * gdk_pixbuf_get_rowstride(image);
        int step = gdk_pixbuf_get_n_channels(image);
        for (int x = 0; x < pixels->width; x++, from += step, to += CHANNELS)
            memcpy(to, from, CHANNELS);
    }
    const char *orientation = gdk_pixbuf_get_option(image, "orientation");
    if (orientation != NULL)
        ts_pixels_orient(pixels, (int)g_ascii_strtoll(orientation, NULL, 10));
    pixels->is_colour = TRUE;
}

TsPixels *ts_decode_jpeg(TsSource *source, GPtrArray *notices G_GNUC_UNUSED, GError **error)
{
    if (!ts_source_fill(source, G_MAXSIZE, error))
        return NULL;
    if (!is_whole((const guint8 *)source->next, source->available)) {
        ts_source_fail(source, error, "the image is truncated; copy or download it again");
        return NULL;
    }
    g_autoptr(GError) cause = NULL;
    g_autoptr(GdkPixbufLoader) loader = gdk_pixbuf_loader_new_with_type("jpeg", &cause);
    Room room = {.source = source};
    GdkPixbuf *image = NULL;
    if (loader != NULL) {
        g_signal_connect(loader, "size-prepared", G_CALLBACK(make_room), &room);
        /* A failed write closes the loader. */
        if (gdk_pixbuf_loader_write(loader, (const guchar *)source->next, source->available, &cause) &&
            gdk_pixbuf_loader_close(loader, &cause))
            image = gdk_pixbuf_loader_get_pixbuf(loader);
    }
    if (image != NULL && room.block != NULL) {
        copy_image(image, &room);
        return room.pixels;
    }
    ts_pixels_free(room.pixels);
    if (room.refusal != NULL)
        g_propagate_error(error, room.refusal);
    else
        ts_source_fail(source, error, "cannot decode the image (%s); save it again as a PNG",
                       cause ? cause->message : "it has no pixels");
    return NULL;
}
