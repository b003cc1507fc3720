/* PNG of any depth, decoded by libpng. A palette gives its colours, and fewer than 8 bits are scaled to 8. */
#include <png.h>
#include <string.h>

#include "io/parsers.h"

typedef struct {
    TsSource *source;
    GError **error;
    png_structp library;
    png_infop info;
    TsPixels *pixels;
} Png;

gboolean ts_is_png(const TsSource *source)
{
    return ts_source_begins_with(source, "\x89PNG");
}

/* ---- What libpng calls. An error jumps back to decode(). ---- */

static void on_error(png_structp library, png_const_charp message)
{
    Png *png = png_get_error_ptr(library);
    char *valid = g_utf8_make_valid(message, -1);
    ts_source_fail(png->source, png->error, "cannot decode the image (%s); copy or download it again", valid);
    g_free(valid);
    png_longjmp(library, 1);
}

/* Warnings are about chunks that say nothing of the levels. */
static void on_warning(png_structp library G_GNUC_UNUSED, png_const_charp message G_GNUC_UNUSED)
{
}

static void read_bytes(png_structp library, png_bytep bytes, size_t size)
{
    Png *png = png_get_io_ptr(library);
    if (!ts_source_fill(png->source, size, png->error))
        png_longjmp(library, 1);
    if (png->source->available < size)
        png_error(library, "it is truncated");
    memcpy(bytes, png->source->next, size);
    ts_source_skip(png->source, size);
}

/* ---- EXIF: a TIFF header, and a directory of 12-byte entries ---- */

static guint32 exif_number(const guint8 *exif, gsize at, int bytes)
{
    gboolean big_endian = exif[0] == 'M';
    guint32 number = 0;
    for (int i = 0; i < bytes; i++)
        number = number << 8 | exif[at + (big_endian ? i : bytes - 1 - i)];
    return number;
}

static int exif_orientation(const Png *png)
{
    const gsize header_bytes = 8, entry_bytes = 12, value_at = 8, orientation_tag = 274;
    png_bytep exif = NULL;
    png_uint_32 size = 0;
    if (png_get_eXIf_1(png->library, png->info, &size, &exif) == 0 || size < header_bytes)
        return 1;
    gsize directory = exif_number(exif, 4, 4);
    guint32 entries = directory + 2 <= size ? exif_number(exif, directory, 2) : 0;
    for (gsize at = directory + 2; entries-- > 0 && at + entry_bytes <= size; at += entry_bytes)
        if (exif_number(exif, at, 2) == orientation_tag)
            return (int)exif_number(exif, at + value_at, 2);
    return 1;
}

/* ---- Decoding ---- */

/* The indices are kept, since a file beside the image may declare one to be no data. */
static void apply_palette(const Png *png)
{
    png_colorp colours = NULL;
    png_bytep alphas = NULL;
    int count = 0, with_alpha = 0;
    png_get_PLTE(png->library, png->info, &colours, &count);
    png_get_tRNS(png->library, png->info, &alphas, &with_alpha, NULL);
    TsPalette palette = {0};
    for (int i = 0; i <= G_MAXUINT8; i++) {
        png_color colour = i < count ? colours[i] : (png_color){0};
        palette.channels[0][i] = colour.red;
        palette.channels[1][i] = colour.green;
        palette.channels[2][i] = colour.blue;
        palette.channels[3][i] = i < with_alpha ? alphas[i] : G_MAXUINT8;
    }
    ts_pixels_apply_palette(png->pixels, &palette, 4);
}

static gboolean read_rows(Png *png)
{
    png_structp library = png->library;
    if (png_get_color_type(library, png->info) == PNG_COLOR_TYPE_PALETTE)
        png_set_packing(library);
    else
        png_set_expand(library);
    if (G_BYTE_ORDER == G_LITTLE_ENDIAN)
        png_set_swap(library);
    int passes = png_set_interlace_handling(library);
    png_read_update_info(library, png->info);

    TsLevelType type = png_get_bit_depth(library, png->info) == 16 ? TS_LEVEL_U16 : TS_LEVEL_U8;
    guint8 *block =
        ts_pixels_add_bands(png->pixels, png->source, png_get_channels(library, png->info), type, png->error);
    if (block == NULL)
        return FALSE;
    for (int pass = 0; pass < passes; pass++)
        for (int y = 0; y < png->pixels->height; y++)
            png_read_row(library, block + y * png_get_rowbytes(library, png->info), NULL);
    png_read_end(library, png->info);
    return TRUE;
}

static gboolean decode(Png *png)
{
    if (setjmp(png_jmpbuf(png->library)) != 0)
        return FALSE;
    png_set_read_fn(png->library, png, read_bytes);
    png_set_user_limits(png->library, PNG_UINT_31_MAX, PNG_UINT_31_MAX); /* ours is on their product */
    png_read_info(png->library, png->info);
    png->pixels = ts_pixels_new(png->source, png_get_image_width(png->library, png->info),
                                png_get_image_height(png->library, png->info), png->error);
    return png->pixels != NULL && read_rows(png);
}

static void interpret(const Png *png, GPtrArray *notices)
{
    TsPixels *pixels = png->pixels;
    int kind = png_get_color_type(png->library, png->info);
    double opaque = (1 << png_get_bit_depth(png->library, png->info)) - 1;
    if (kind == PNG_COLOR_TYPE_PALETTE)
        apply_palette(png);
    gboolean has_alpha = kind == PNG_COLOR_TYPE_PALETTE || (kind & PNG_COLOR_MASK_ALPHA) != 0;
    if (has_alpha && ts_pixels_remove_alpha(pixels, pixels->bands->len - 1, opaque))
        g_ptr_array_add(notices, g_strdup_printf("%s: " TS_ALPHA_NOTICE, png->source->name));
    pixels->is_colour = (kind & PNG_COLOR_MASK_COLOR) != 0;
    ts_pixels_orient(pixels, exif_orientation(png));
}

TsPixels *ts_decode_png(TsSource *source, GPtrArray *notices, GError **error)
{
    Png png = {.source = source, .error = error};
    png.library = png_create_read_struct(PNG_LIBPNG_VER_STRING, &png, on_error, on_warning);
    png.info = png_create_info_struct(png.library);
    if (png.info == NULL)
        ts_source_fail(source, error, "libpng could not start");
    else if (decode(&png))
        interpret(&png, notices);
    else
        g_clear_pointer(&png.pixels, ts_pixels_free);
    png_destroy_read_struct(&png.library, &png.info, NULL);
    return png.pixels;
}
