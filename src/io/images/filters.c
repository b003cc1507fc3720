/* The filters that smooth an image. Beyond the image, its edge repeats. */
#include <math.h>

#include "base/text.h"
#include "io/images/pixels.h"

static inline double level_near(const TsPixels *pixels, int x, int y, guint band)
{
    return ts_pixels_level(pixels, CLAMP(x, 0, pixels->width - 1), CLAMP(y, 0, pixels->height - 1), band);
}

/* The 5 x 5 binomial kernel, whose standard deviation is one pixel. Up to 16 bits, f32 holds the result. */
static double gaussian(const TsPixels *pixels, int x, int y, guint band)
{
    static const int weights[] = {1, 4, 6, 4, 1};
    double sum = 0;
    for (int down = -2; down <= 2; down++)
        for (int across = -2; across <= 2; across++)
            sum += weights[down + 2] * weights[across + 2] * level_near(pixels, x + across, y + down, band);
    return sum / 256;
}

/* Of 3 x 3 pixels. */
static double median(const TsPixels *pixels, int x, int y, guint band)
{
    double sorted[9];
    for (int i = 0; i < 9; i++) {
        double value = level_near(pixels, x + i % 3 - 1, y + i / 3 - 1, band);
        int slot = i;
        if (isnan(value))
            return NAN;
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
        return ts_pixels_level;
    return ts_parse_choice("--filter", name, "gaussian|median", &choice, error) ? filters[choice] : NULL;
}
