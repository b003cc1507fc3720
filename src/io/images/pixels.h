/* The pixels of an image, as bands of any depth, and the filters that smooth them. */
#pragma once

#include "io/source.h"

#define TS_MAX_PIXELS ((gint64)1 << 28)
#define TS_MAX_BANDS 65535

/* In this computer's byte order. */
typedef enum {
    TS_LEVEL_U8,
    TS_LEVEL_I8,
    TS_LEVEL_U16,
    TS_LEVEL_I16,
    TS_LEVEL_U32,
    TS_LEVEL_I32,
    TS_LEVEL_U64,
    TS_LEVEL_I64,
    TS_LEVEL_F32,
    TS_LEVEL_F64,
} TsLevelType;

gsize ts_level_size(TsLevelType type);

/* A view of one value of each pixel. */
typedef struct {
    const guint8 *top_left;
    gssize x_step_bytes, y_step_bytes;
    TsLevelType type;
    const guint8 *palette; /* the level of each stored value; or NULL */
    double white;          /* if not 0, levels are stored as their distance below it */
    int number;            /* among the stored bands, from 1 */
    double no_data;        /* the stored value that marks a missing one, or NaN */
} TsBand;

/* Red, green, blue and alpha, by index. */
typedef struct {
    guint8 channels[4][256];
} TsPalette;

typedef struct {
    int width, height;
    GArray *bands;             /* of TsBand */
    gboolean is_colour;        /* the bands are red, green and blue, and so one band if they are equal */
    int orientation;           /* that has been applied */
    gboolean needs_all_bands;  /* a pixel is no data only if each band has its `no_data` */
    gboolean declares_no_data; /* by a level, which may be NaN, or by a mask */
    GArray *masks;             /* of TsBand: a pixel is no data where one of them is 0 */
    GPtrArray *blocks;         /* private: the memory behind the bands */
    int stored_bands;          /* private */
} TsPixels;

/* With no bands yet. Refuses a size beyond TS_MAX_PIXELS. */
TsPixels *ts_pixels_new(const TsSource *source, gint64 width, gint64 height, GError **error);
void ts_pixels_free(TsPixels *pixels);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TsPixels, ts_pixels_free)

/* Adds `count` bands, and returns their zeroed memory: row by row, with each pixel's levels together. */
guint8 *ts_pixels_add_bands(TsPixels *pixels, const TsSource *source, int count, TsLevelType type,
                            GError **error);
/* Makes a band of alpha a mask, and tells whether any pixel was less than `opaque`. */
gboolean ts_pixels_remove_alpha(TsPixels *pixels, guint band, double opaque);
/* Makes the last band, of TS_LEVEL_U8, a band for each of the palette's first `channels`. */
void ts_pixels_apply_palette(TsPixels *pixels, const TsPalette *palette, int channels);
/* Makes each band of `mask`, an image of the same size, a mask, and takes its memory. */
void ts_pixels_take_masks(TsPixels *pixels, TsPixels *mask);

#define TS_ALL_BANDS 0
/* By GDAL's text for the value, unless that is no number. The bands come first. */
void ts_pixels_declare_no_data(TsPixels *pixels, int band_number, const char *text);
/* By GDAL's NODATA_VALUES: a value for each band, with spaces between them, which count only together. */
void ts_pixels_declare_no_data_pixel(TsPixels *pixels, const char *text);
void ts_pixels_forget_no_data(TsPixels *pixels);

/* Turns the image the way up that a viewer shows it. `orientation` is TIFF's and EXIF's, from 1 to 8. */
void ts_pixels_orient(TsPixels *pixels, int orientation);

#define TS_ALPHA_NOTICE "its transparency is no feature; a wholly transparent pixel is no data"

/* One band's level at a pixel. No data counts as NaN, which spreads as far as the filter. */
typedef double TsFilter(const TsPixels *pixels, int x, int y, guint band);

/* The filter that changes nothing. */
TsFilter ts_pixels_level;

/* `name` is NULL for no filter. */
TsFilter *ts_filter_find(const char *name, GError **error);
