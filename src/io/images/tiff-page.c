/* A page is stored in chunks, strips or tiles, that hold either all the bands of their pixels or one. */
#include "io/images/tiff-page.h"

#include <math.h>
#include <string.h>

#include "base/array.h"
#include "io/arrays/tensor.h"

typedef struct {
    TIFF *tiff;
    const TsSource *source;
    TsPixels *pixels;
    guint16 bands, bits, sample_format, photometric;
    TsLevelType type; /* that holds a level */
    guint8 *block;    /* of the page's levels */
} Page;

typedef struct {
    guint32 left, top, width, height;
    guint16 first_band, bands;
    guint8 *bytes;
    gsize row_bytes;
} Chunk;

static guint16 short_field(TIFF *tiff, guint32 tag, guint16 otherwise)
{
    guint16 value = otherwise;
    TIFFGetField(tiff, tag, &value);
    return value;
}

static gboolean is_grey(const Page *page)
{
    return page->photometric == PHOTOMETRIC_MINISBLACK || page->photometric == PHOTOMETRIC_MINISWHITE;
}

/* Grey of under 8 bits is a palette too. */
static gboolean has_palette(const Page *page)
{
    return page->bands == 1 && page->sample_format == SAMPLEFORMAT_UINT && page->bits <= 8 &&
           (page->photometric == PHOTOMETRIC_PALETTE || (is_grey(page) && page->bits < 8));
}

/* ---- Pictures: YCbCr, CMYK and the like, which libtiff turns into RGB ---- */

static gboolean is_picture(const Page *page)
{
    char reason[1024];
    if (page->photometric == PHOTOMETRIC_RGB || is_grey(page) || has_palette(page))
        return FALSE;
    return TIFFRGBAImageOK(page->tiff, reason) && page->bits <= 8 && page->bands <= 4;
}

static gboolean add_picture(Page *page, GError **error)
{
    TsPixels *pixels = page->pixels;
    guint32 *block = (guint32 *)ts_pixels_add_bands(pixels, page->source, 4, TS_LEVEL_U8, error);
    /* Asking for the page's own orientation leaves its rows as they are stored. */
    int orientation = short_field(page->tiff, TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT);
    if (block == NULL ||
        !TIFFReadRGBAImageOriented(page->tiff, pixels->width, pixels->height, block, orientation, TRUE))
        return FALSE;
    for (gint64 i = 0; i < (gint64)pixels->width * pixels->height; i++)
        block[i] = GUINT32_TO_LE(block[i]); /* red first */
    g_array_set_size(pixels->bands, pixels->bands->len - 1);
    return TRUE;
}

/* ---- Levels as they are stored ---- */

static gboolean choose_type(Page *page, GError **error)
{
    static const TsLevelType signed_types[] = {TS_LEVEL_I8, TS_LEVEL_I16, TS_LEVEL_I32, TS_LEVEL_I64};
    static const TsLevelType unsigned_types[] = {TS_LEVEL_U8, TS_LEVEL_U16, TS_LEVEL_U32, TS_LEVEL_U64};
    int bits = page->bits, size = (bits > 8) + (bits > 16) + (bits > 32);
    gboolean fills_type = bits == 8 << size;
    /* GDAL and libtiff disagree on the order of the bytes in 24 bits. */
    if (page->sample_format == SAMPLEFORMAT_IEEEFP && fills_type && bits >= 16)
        page->type = bits == 64 ? TS_LEVEL_F64 : TS_LEVEL_F32;
    else if (page->sample_format == SAMPLEFORMAT_INT && fills_type)
        page->type = signed_types[size];
    else if ((page->sample_format == SAMPLEFORMAT_UINT || page->sample_format == SAMPLEFORMAT_VOID) &&
             (fills_type || (bits >= 1 && bits < 32 && bits != 24)))
        page->type = unsigned_types[size];
    else
        return ts_source_fail(
            page->source, error,
            "its levels, of %d bits in sample format %d, are complex or of an unusual width; "
            "save them as integers or floats of 8, 16, 32 or 64 bits",
            bits, page->sample_format);
    return TRUE;
}

/* Level `index` of a row of integers that do not fill their type, and are packed highest bit first. */
static guint32 unpack(const guint8 *row, gsize index, int bits)
{
    const guint8 *bytes = row + index * bits / 8;
    int wanted = (int)(index * bits % 8) + bits, taken = 0;
    guint64 window = 0;
    for (; taken < wanted; taken += 8)
        window = window << 8 | *bytes++;
    return (guint32)(window >> (taken - wanted)) & ((1U << bits) - 1);
}

static inline void copy_level(const Page *page, const guint8 *row, gsize index, gpointer to, gsize size)
{
    if (page->bits == 8 * size) {
        memcpy(to, row + index * size, size);
    } else if (page->type == TS_LEVEL_F32) {
        const TsTensor half = {.kind = 'f', .size = 2, .big_endian = G_BYTE_ORDER == G_BIG_ENDIAN};
        double level = 0;
        ts_tensor_decode(&half, (const char *)row + 2 * index, 1, &level);
        *(float *)to = (float)level;
    } else if (page->type == TS_LEVEL_U8) {
        *(guint8 *)to = unpack(row, index, page->bits);
    } else if (page->type == TS_LEVEL_U16) {
        *(guint16 *)to = unpack(row, index, page->bits);
    } else {
        *(guint32 *)to = unpack(row, index, page->bits);
    }
}

/* A tile may reach beyond the image. */
static void copy_chunk(const Page *page, const Chunk *chunk, guint32 rows)
{
    gsize size = ts_level_size(page->type), width = page->pixels->width;
    gsize columns = MIN(chunk->width, width - chunk->left);
    for (gsize y = 0; y < rows; y++) {
        const guint8 *row = chunk->bytes + y * chunk->row_bytes;
        guint8 *to =
            page->block + (((chunk->top + y) * width + chunk->left) * page->bands + chunk->first_band) * size;
        if (chunk->bands == page->bands && page->bits == 8 * size) {
            memcpy(to, row, columns * page->bands * size);
            continue;
        }
        for (gsize x = 0; x < columns; x++)
            for (gsize band = 0; band < chunk->bands; band++)
                copy_level(page, row, x * chunk->bands + band, to + (x * page->bands + band) * size, size);
    }
}

static gboolean read_chunk(const Page *page, const Chunk *chunk, GError **error)
{
    TIFF *tiff = page->tiff;
    guint32 rows = MIN(chunk->height, page->pixels->height - chunk->top);
    guint32 index = TIFFIsTiled(tiff) ? TIFFComputeTile(tiff, chunk->left, chunk->top, 0, chunk->first_band)
                                      : TIFFComputeStrip(tiff, chunk->top, chunk->first_band);
    if (TIFFGetStrileByteCount(tiff, index) == 0)
        return ts_source_fail(page->source, error,
                              "a part of the image is not stored, as under GDAL's SPARSE_OK; "
                              "gdal_translate writes it whole");
    tmsize_t wanted = (tmsize_t)(chunk->row_bytes * rows), got = 0;
    if (TIFFIsTiled(tiff))
        got = TIFFReadEncodedTile(tiff, index, chunk->bytes, (tmsize_t)(chunk->row_bytes * chunk->height));
    else
        got = TIFFReadEncodedStrip(tiff, index, chunk->bytes, wanted);
    if (got < wanted)
        return FALSE;
    copy_chunk(page, chunk, rows);
    return TRUE;
}

/* The first chunk, without its memory. */
static Chunk first_chunk(const Page *page)
{
    gboolean by_band = short_field(page->tiff, TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_SEPARATE;
    Chunk chunk = {.width = page->pixels->width, .bands = by_band ? 1 : page->bands};
    if (TIFFIsTiled(page->tiff)) {
        TIFFGetField(page->tiff, TIFFTAG_TILEWIDTH, &chunk.width);
        TIFFGetField(page->tiff, TIFFTAG_TILELENGTH, &chunk.height);
    } else {
        TIFFGetFieldDefaulted(page->tiff, TIFFTAG_ROWSPERSTRIP, &chunk.height);
        chunk.height = MIN(chunk.height, (guint32)page->pixels->height);
    }
    chunk.row_bytes = ((gsize)chunk.width * chunk.bands * page->bits + 7) / 8;
    return chunk;
}

static gboolean read_chunks(const Page *page, GError **error)
{
    Chunk chunk = first_chunk(page);
    if (!ts_host_can_hold((double)chunk.row_bytes * chunk.height, page->source->name, error))
        return FALSE;
    g_autofree guint8 *bytes = chunk.bytes = g_try_malloc0_n(chunk.height, chunk.row_bytes);
    if (bytes == NULL)
        return FALSE;
    for (guint band = 0; band < page->bands; band += chunk.bands) {
        for (gint64 top = 0; top < page->pixels->height; top += chunk.height) {
            for (gint64 left = 0; left < page->pixels->width; left += chunk.width) {
                chunk.first_band = band;
                chunk.top = top;
                chunk.left = left;
                if (!read_chunk(page, &chunk, error))
                    return FALSE;
            }
        }
    }
    return TRUE;
}

/* ---- What the levels mean ---- */

/* So that white is the highest level, as in any other image. */
static void invert(const Page *page, guint first_band)
{
    for (guint i = first_band; i < page->pixels->bands->len; i++)
        g_array_index(page->pixels->bands, TsBand, i).white = ldexp(1, page->bits) - 1;
}

/* A colour map has 16 bits a channel, but old writers fill only the lower 8. */
static void apply_palette(const Page *page)
{
    const guint16 *map[3] = {NULL};
    int last = (1 << page->bits) - 1, shift = 0;
    g_assert(last > 0);
    if (!is_grey(page))
        TIFFGetField(page->tiff, TIFFTAG_COLORMAP, &map[0], &map[1], &map[2]);
    for (int i = 0; map[0] != NULL && i <= last; i++)
        if ((map[0][i] | map[1][i] | map[2][i]) > G_MAXUINT8)
            shift = 8;
    TsPalette palette = {0};
    for (int i = 0; i <= last; i++) {
        int grey = (page->photometric == PHOTOMETRIC_MINISWHITE ? last - i : i) * G_MAXUINT8 / last;
        for (int channel = 0; channel < 3; channel++)
            palette.channels[channel][i] = map[channel] ? map[channel][i] >> shift : grey;
    }
    ts_pixels_apply_palette(page->pixels, &palette, 3);
}

static void remove_alpha(const Page *page, GPtrArray *notices)
{
    guint16 count = 0;
    const guint16 *kinds = NULL;
    guint first_band = page->pixels->bands->len - page->bands;
    double opaque = page->sample_format == SAMPLEFORMAT_IEEEFP ? 1 : ldexp(1, page->bits) - 1;
    TIFFGetField(page->tiff, TIFFTAG_EXTRASAMPLES, &count, &kinds);
    for (int extra = count - 1, band = page->bands - 1; extra >= 0 && band > 0; extra--, band--) {
        gboolean is_alpha = kinds[extra] == EXTRASAMPLE_ASSOCALPHA || kinds[extra] == EXTRASAMPLE_UNASSALPHA;
        if (is_alpha && ts_pixels_remove_alpha(page->pixels, first_band + band, opaque))
            g_ptr_array_add(notices, g_strdup_printf("%s: " TS_ALPHA_NOTICE ". If band %d is a measurement, "
                                                     "save the file without marking it as alpha",
                                                     page->source->name, band + 1));
    }
}

gboolean ts_tiff_add_page(TIFF *tiff, TsPixels *pixels, const TsSource *source, GPtrArray *notices,
                          GError **error)
{
    Page page = {
        .tiff = tiff,
        .source = source,
        .pixels = pixels,
        .bands = short_field(tiff, TIFFTAG_SAMPLESPERPIXEL, 1),
        .bits = short_field(tiff, TIFFTAG_BITSPERSAMPLE, 1),
        .sample_format = short_field(tiff, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT),
        .photometric = short_field(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK),
    };
    guint first_band = pixels->bands->len;
    gboolean is_first = first_band == 0;
    if (is_picture(&page)) {
        if (is_first && page.photometric == PHOTOMETRIC_SEPARATED)
            g_ptr_array_add(notices,
                            g_strdup_printf("%s: its CMYK inks are read as red, green and blue. If they "
                                            "are measurements, save them as bands of grey",
                                            source->name));
        pixels->is_colour = is_first;
        return add_picture(&page, error);
    }
    if (page.photometric == PHOTOMETRIC_YCBCR)
        return ts_source_fail(source, error, "libtiff cannot turn its YCbCr into colours; save it as RGB");
    if (!choose_type(&page, error))
        return FALSE;
    page.block = ts_pixels_add_bands(pixels, source, page.bands, page.type, error);
    if (page.block == NULL || !read_chunks(&page, error))
        return FALSE;
    if (has_palette(&page)) {
        apply_palette(&page);
        pixels->is_colour = is_first;
        return TRUE;
    }
    remove_alpha(&page, notices);
    if (page.photometric == PHOTOMETRIC_MINISWHITE && page.sample_format == SAMPLEFORMAT_UINT &&
        page.bits == 8 * ts_level_size(page.type))
        invert(&page, first_band);
    pixels->is_colour = is_first && page.photometric == PHOTOMETRIC_RGB && pixels->bands->len == 3;
    return TRUE;
}
