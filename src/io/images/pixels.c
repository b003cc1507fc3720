/* Holds an image's levels at their stored depth, turns them upright, and smooths them. */
#include "io/images/pixels.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"

gsize ts_level_size(TsLevelType type)
{
    static const gsize sizes[] = {
        [TS_LEVEL_U8] = 1,  [TS_LEVEL_I8] = 1,  [TS_LEVEL_U16] = 2, [TS_LEVEL_I16] = 2, [TS_LEVEL_U32] = 4,
        [TS_LEVEL_I32] = 4, [TS_LEVEL_U64] = 8, [TS_LEVEL_I64] = 8, [TS_LEVEL_F32] = 4, [TS_LEVEL_F64] = 8,
    };
    return sizes[type];
}

TsPixels *ts_pixels_new(const TsSource *source, gint64 width, gint64 height, GError **error)
{
    if ((double)width * height > TS_MAX_PIXELS) {
        ts_source_fail(source, error,
                       "%" G_GINT64_FORMAT " x %" G_GINT64_FORMAT " is more than the limit of %s pixels; "
                       "crop the image or scale it down",
                       width, height, ts_text_count(TS_MAX_PIXELS).text);
        return NULL;
    }
    if (width < 1 || height < 1) {
        ts_source_fail(source, error, "the image has no pixels");
        return NULL;
    }
    TsPixels *pixels = g_new(TsPixels, 1);
    *pixels = (TsPixels){
        .width = (int)width,
        .height = (int)height,
        .bands = g_array_new(FALSE, FALSE, sizeof(TsBand)),
        .masks = g_array_new(FALSE, FALSE, sizeof(TsBand)),
        .no_data = NAN,
        .blocks = g_ptr_array_new_with_free_func(g_free),
    };
    return pixels;
}

void ts_pixels_free(TsPixels *pixels)
{
    if (pixels == NULL)
        return;
    g_array_unref(pixels->bands);
    g_array_unref(pixels->masks);
    g_ptr_array_unref(pixels->blocks);
    g_free(pixels);
}

guint8 *ts_pixels_add_bands(TsPixels *pixels, const TsSource *source, int count, TsLevelType type,
                            GError **error)
{
    gsize pixel_bytes = count * ts_level_size(type), row_bytes = pixel_bytes * pixels->width;
    if (pixels->bands->len + count > TS_MAX_BANDS) {
        ts_source_fail(source, error, "it has more than the limit of %s bands; save the array as .npy",
                       ts_text_count(TS_MAX_BANDS).text);
        return NULL;
    }
    if (!ts_host_can_hold((double)row_bytes * pixels->height, source->name, error))
        return NULL;
    guint8 *block = g_try_malloc0_n(pixels->height, row_bytes);
    if (block == NULL) {
        ts_source_fail(source, error, "this computer has no memory left for the image");
        return NULL;
    }
    g_ptr_array_add(pixels->blocks, block);
    for (int i = 0; i < count; i++) {
        TsBand band = {
            .top_left = block + i * ts_level_size(type),
            .x_step_bytes = (gssize)pixel_bytes,
            .y_step_bytes = (gssize)row_bytes,
            .type = type,
        };
        g_array_append_val(pixels->bands, band);
    }
    return block;
}

static inline double stored_level(const TsBand *band, int x, int y)
{
    gconstpointer at = band->top_left + y * band->y_step_bytes + x * band->x_step_bytes;
    switch (band->type) {
    case TS_LEVEL_U8:
        return *(const guint8 *)at;
    case TS_LEVEL_I8:
        return *(const gint8 *)at;
    case TS_LEVEL_U16:
        return *(const guint16 *)at;
    case TS_LEVEL_I16:
        return *(const gint16 *)at;
    case TS_LEVEL_U32:
        return *(const guint32 *)at;
    case TS_LEVEL_I32:
        return *(const gint32 *)at;
    case TS_LEVEL_U64:
        return (double)*(const guint64 *)at;
    case TS_LEVEL_I64:
        return (double)*(const gint64 *)at;
    case TS_LEVEL_F32:
        return *(const float *)at;
    default:
        return *(const double *)at;
    }
}

void ts_pixels_declare_no_data(TsPixels *pixels, const char *text)
{
    char *end = NULL;
    double level = g_ascii_strtod(text, &end);
    if (end == text)
        return;
    /* Writers give the extreme of a type to as few as six digits, as in -3.40282e+38, and may round it up. */
    gboolean is_f32 = g_array_index(pixels->bands, TsBand, 0).type == TS_LEVEL_F32;
    double extreme = is_f32 ? FLT_MAX : DBL_MAX;
    if (fabs(fabs(level) / extreme - 1) < 1e-5 || (isinf(level) && strpbrk(text, "iI") == NULL))
        level = copysign(extreme, level);
    pixels->no_data = is_f32 ? (float)level : level;
    pixels->declares_no_data = TRUE;
}

/* A colour of 8 bits has no level to spare: one channel at 0 or 255 is only dark or saturated. */
static gboolean is_real_colour(const TsPixels *pixels, int x, int y)
{
    const TsBand *bands = (const TsBand *)pixels->bands->data;
    for (guint i = 0; pixels->is_colour && bands[0].type == TS_LEVEL_U8 && i < pixels->bands->len; i++)
        if (stored_level(&bands[i], x, y) != pixels->no_data)
            return TRUE;
    return FALSE;
}

double ts_pixels_level(const TsPixels *pixels, int x, int y, guint band)
{
    double level = stored_level(&g_array_index(pixels->bands, TsBand, band), x, y);
    for (guint i = 0; i < pixels->masks->len; i++)
        if (stored_level(&g_array_index(pixels->masks, TsBand, i), x, y) == 0)
            return NAN;
    /* Near the end of f32, writers round the declaration or the pixels, to as few as two digits. */
    gboolean is_declared =
        level == pixels->no_data || (fabs(level) > 1e38 && fabs(level / pixels->no_data - 1) < 1e-3);
    return is_declared && !is_real_colour(pixels, x, y) ? NAN : level;
}

gboolean ts_pixels_remove_alpha(TsPixels *pixels, guint band, double opaque)
{
    TsBand alpha = g_array_index(pixels->bands, TsBand, band);
    gboolean translucent = FALSE;
    for (int y = 0; y < pixels->height && !translucent; y++)
        for (int x = 0; x < pixels->width; x++)
            translucent |= stored_level(&alpha, x, y) != opaque;
    if (translucent)
        g_array_append_val(pixels->masks, alpha);
    pixels->declares_no_data |= translucent;
    g_array_remove_index(pixels->bands, band);
    return translucent;
}

void ts_pixels_orient(TsPixels *pixels, int orientation)
{
    /* What to do to the stored image: first the mirrorings, then the transposition. */
    static const struct {
        gboolean mirror_x, mirror_y, transpose;
    } turns[] = {
        [2] = {.mirror_x = TRUE},
        [3] = {.mirror_x = TRUE, .mirror_y = TRUE},
        [4] = {.mirror_y = TRUE},
        [5] = {.transpose = TRUE},
        [6] = {.mirror_y = TRUE, .transpose = TRUE},
        [7] = {.mirror_x = TRUE, .mirror_y = TRUE, .transpose = TRUE},
        [8] = {.mirror_x = TRUE, .transpose = TRUE},
    };
    int width = pixels->width, height = pixels->height;
    if (orientation < 0 || orientation >= (int)G_N_ELEMENTS(turns))
        return;
    for (guint i = 0; i < pixels->bands->len + pixels->masks->len; i++) {
        TsBand *band = i < pixels->bands->len ? &g_array_index(pixels->bands, TsBand, i)
                                              : &g_array_index(pixels->masks, TsBand, i - pixels->bands->len);
        if (turns[orientation].mirror_x) {
            band->top_left += (width - 1) * band->x_step_bytes;
            band->x_step_bytes = -band->x_step_bytes;
        }
        if (turns[orientation].mirror_y) {
            band->top_left += (height - 1) * band->y_step_bytes;
            band->y_step_bytes = -band->y_step_bytes;
        }
        if (turns[orientation].transpose)
            *band = (TsBand){band->top_left, band->y_step_bytes, band->x_step_bytes, band->type};
    }
    if (turns[orientation].transpose) {
        pixels->width = height;
        pixels->height = width;
    }
}

/* ---- Filters. Beyond the image, its edge repeats. ---- */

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
