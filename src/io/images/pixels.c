/* Holds an image's levels at their stored depth, tells which are no data, and turns them upright. */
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
            .number = ++pixels->stored_bands,
            .no_data = NAN,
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

static inline double level_of(const TsBand *band, double stored)
{
    if (band->palette != NULL)
        return band->palette[(int)stored];
    return band->white > 0 ? band->white - stored : stored;
}

void ts_pixels_apply_palette(TsPixels *pixels, const TsPalette *palette, int channels)
{
    TsPalette *own = g_memdup2(palette, sizeof *palette);
    TsBand band = g_array_index(pixels->bands, TsBand, pixels->bands->len - 1);
    g_ptr_array_add(pixels->blocks, own);
    g_array_set_size(pixels->bands, pixels->bands->len - 1);
    for (int i = 0; i < channels; i++) {
        band.palette = own->channels[i];
        g_array_append_val(pixels->bands, band);
    }
}

/* ---- No data ---- */

static void declare_in_band(TsBand *band, const char *text, double value)
{
    /* Writers give the extreme of a type to as few as six digits, as in -3.40282e+38, and may round it up. */
    double extreme = band->type == TS_LEVEL_F32 ? FLT_MAX : DBL_MAX;
    if (fabs(fabs(value) / extreme - 1) < 1e-5 || (isinf(value) && strpbrk(text, "iI") == NULL))
        value = copysign(extreme, value);
    band->no_data = band->type == TS_LEVEL_F32 ? (float)value : value;
}

void ts_pixels_declare_no_data(TsPixels *pixels, int band_number, const char *text)
{
    char *end = NULL;
    double value = g_ascii_strtod(text, &end);
    for (guint i = 0; end > text && i < pixels->bands->len; i++) {
        TsBand *band = &g_array_index(pixels->bands, TsBand, i);
        if (band_number == TS_ALL_BANDS || band_number == band->number) {
            declare_in_band(band, text, value);
            pixels->declares_no_data = TRUE;
        }
    }
}

void ts_pixels_declare_no_data_pixel(TsPixels *pixels, const char *text)
{
    g_auto(GStrv) values = g_regex_split_simple(" +", text + strspn(text, " "), 0, 0);
    for (int i = 0; i < pixels->stored_bands && values[i] != NULL; i++)
        ts_pixels_declare_no_data(pixels, i + 1, values[i]);
    pixels->needs_all_bands = TRUE;
}

void ts_pixels_forget_no_data(TsPixels *pixels)
{
    for (guint i = 0; i < pixels->bands->len; i++)
        g_array_index(pixels->bands, TsBand, i).no_data = NAN;
    g_array_set_size(pixels->masks, 0);
}

void ts_pixels_take_masks(TsPixels *pixels, TsPixels *mask)
{
    g_array_append_vals(pixels->masks, mask->bands->data, mask->bands->len);
    g_ptr_array_extend_and_steal(pixels->blocks, mask->blocks);
    mask->blocks = g_ptr_array_new();
    pixels->declares_no_data = TRUE;
}

/* Near the end of f32, writers round the declaration or the pixels, to as few as two digits. */
static inline gboolean is_declared(const TsBand *band, double stored)
{
    return stored == band->no_data || (fabs(stored) > 1e38 && fabs(stored / band->no_data - 1) < 1e-3);
}

/* A colour of 8 bits has no level to spare: one channel at 0 or 255 is only dark or saturated. */
static gboolean is_saved_by_other_bands(const TsPixels *pixels, int x, int y)
{
    const TsBand *bands = (const TsBand *)pixels->bands->data;
    gboolean needs_all = pixels->needs_all_bands || (pixels->is_colour && bands[0].type == TS_LEVEL_U8);
    for (guint i = 0; needs_all && i < pixels->bands->len; i++)
        if (!isnan(bands[i].no_data) && !is_declared(&bands[i], stored_level(&bands[i], x, y)))
            return TRUE;
    return FALSE;
}

double ts_pixels_level(const TsPixels *pixels, int x, int y, guint band)
{
    for (guint i = 0; i < pixels->masks->len; i++) {
        const TsBand *mask = &g_array_index(pixels->masks, TsBand, i);
        if (level_of(mask, stored_level(mask, x, y)) == 0)
            return NAN;
    }
    const TsBand *own = &g_array_index(pixels->bands, TsBand, band);
    double stored = stored_level(own, x, y);
    return is_declared(own, stored) && !is_saved_by_other_bands(pixels, x, y) ? NAN : level_of(own, stored);
}

gboolean ts_pixels_remove_alpha(TsPixels *pixels, guint band, double opaque)
{
    TsBand alpha = g_array_index(pixels->bands, TsBand, band);
    gboolean translucent = FALSE;
    for (int y = 0; y < pixels->height && !translucent; y++)
        for (int x = 0; x < pixels->width; x++)
            translucent |= level_of(&alpha, stored_level(&alpha, x, y)) != opaque;
    if (translucent)
        g_array_append_val(pixels->masks, alpha);
    pixels->declares_no_data |= translucent;
    g_array_remove_index(pixels->bands, band);
    return translucent;
}

/* ---- Turning ---- */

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
    pixels->orientation = orientation;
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
        if (turns[orientation].transpose) {
            gssize across = band->x_step_bytes;
            band->x_step_bytes = band->y_step_bytes;
            band->y_step_bytes = across;
        }
    }
    if (turns[orientation].transpose) {
        pixels->width = height;
        pixels->height = width;
    }
}
