#include "io/pixels.h"

#include "base/text.h"

TsPixels ts_pixels_of(const GdkPixbuf *image)
{
    return (TsPixels){gdk_pixbuf_read_pixels(image), gdk_pixbuf_get_width(image),
                      gdk_pixbuf_get_height(image), gdk_pixbuf_get_rowstride(image),
                      gdk_pixbuf_get_n_channels(image)};
}

static inline int level(const TsPixels *pixels, int x, int y, int channel)
{
    x = CLAMP(x, 0, pixels->width - 1);
    y = CLAMP(y, 0, pixels->height - 1);
    return pixels->data[y * pixels->row_bytes + x * pixels->pixel_bytes + channel];
}

static double unfiltered(const TsPixels *pixels, int x, int y, int channel)
{
    return level(pixels, x, y, channel);
}

/* The 5 x 5 binomial kernel, whose standard deviation is one pixel. The result is exact in f32. */
static double gaussian(const TsPixels *pixels, int x, int y, int channel)
{
    static const int weights[] = {1, 4, 6, 4, 1};
    int sum = 0;
    for (int down = -2; down <= 2; down++)
        for (int across = -2; across <= 2; across++)
            sum += weights[down + 2] * weights[across + 2] * level(pixels, x + across, y + down, channel);
    return sum / 256.0;
}

/* Of 3 x 3 pixels. */
static double median(const TsPixels *pixels, int x, int y, int channel)
{
    int sorted[9];
    for (int i = 0; i < 9; i++) {
        int value = level(pixels, x + i % 3 - 1, y + i / 3 - 1, channel), slot = i;
        for (; slot > 0 && sorted[slot - 1] > value; slot--)
            sorted[slot] = sorted[slot - 1];
        sorted[slot] = value;
    }
    return sorted[4];
}

TsFilter *ts_filter_find(const char *name, GError **error)
{
    static TsFilter *const filters[] = {gaussian, median};
    int choice = 0;
    if (name == NULL)
        return unfiltered;
    return ts_parse_choice("--filter", name, "gaussian|median", &choice, error) ? filters[choice] : NULL;
}
