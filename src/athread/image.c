/* The file of a linked program: a script, a zero byte, and a GVariant of the tables with their checksum. */
#include "athread/image.h"

#include <string.h>

#include "athread/imports.h"
#include "athread/operations.h"
#include "taihusim.h"

#define MAGIC "#!/bin/sh\n# A Sunway program for taihusim, format "
#define CONTENTS_TYPE "(saay)"

static const guint row_bytes[TS_TABLES] = {
    [TS_TABLE_STRINGS] = 1,
    [TS_TABLE_SITES] = sizeof(TsImageSite),
    [TS_TABLE_INSTRUCTIONS] = sizeof(TsInstruction),
    [TS_TABLE_PATHS] = sizeof(TsImagePath),
    [TS_TABLE_SHARES] = sizeof(TsImageShare),
    [TS_TABLE_VARIABLES] = sizeof(TsImageVariable),
    [TS_TABLE_LOCALS] = sizeof(TsImageVariable),
    [TS_TABLE_FRAMES] = sizeof(TsImageFrame),
    [TS_TABLE_IMPORTS] = sizeof(guint32),
    [TS_TABLE_KERNELS] = sizeof(guint32),
    [TS_TABLE_ORIGINS] = sizeof(TsImageOrigin),
    [TS_TABLE_STRETCHES] = sizeof(TsImageStretch),
    [TS_TABLE_SOURCES] = sizeof(TsImageSource),
    [TS_TABLE_TARGET] = sizeof(TsImageTarget),
    [TS_TABLE_INPUTS] = sizeof(guint32),
    [TS_TABLE_FLOWS] = sizeof(TsImageFlow),
    [TS_TABLE_OPERATIONS] = sizeof(TsImageOperation),
    [TS_TABLE_CODE] = 1,
};

TsImage *ts_image_new(void)
{
    TsImage *image = g_new(TsImage, 1);
    for (int table = 0; table < TS_TABLES; table++)
        image->tables[table] = g_array_new(FALSE, FALSE, row_bytes[table]);
    return image;
}

void ts_image_free(TsImage *image)
{
    for (int table = 0; table < TS_TABLES; table++)
        g_array_unref(image->tables[table]);
    g_free(image);
}

guint32 ts_image_add(TsImage *image, TsTable table, gconstpointer row)
{
    return g_array_append_vals(image->tables[table], row, 1)->len - 1;
}

guint32 ts_image_add_string(TsImage *image, const char *text)
{
    guint32 offset = image->tables[TS_TABLE_STRINGS]->len;
    g_array_append_vals(image->tables[TS_TABLE_STRINGS], text, strlen(text) + 1);
    return offset;
}

const char *ts_image_string(const TsImage *image, guint32 offset)
{
    return image->tables[TS_TABLE_STRINGS]->data + offset;
}

gboolean ts_image_uses_several_cgs(const TsImage *image)
{
    for (guint row = 0; row < image->tables[TS_TABLE_IMPORTS]->len; row++) {
        const char *name = ts_image_string(image, *TS_IMAGE_ROW(image, TS_TABLE_IMPORTS, guint32, row));
        if (g_str_has_prefix(name, TS_THREADED_PREFIX) || g_str_equal(name, "__sw_spawn_cgs"))
            return TRUE;
    }
    return FALSE;
}

static char *checksum_of(GVariant *tables)
{
    return g_compute_checksum_for_data(G_CHECKSUM_MD5, g_variant_get_data(tables),
                                       g_variant_get_size(tables));
}

GString *ts_image_contents(const TsImage *image, const char *simulator)
{
    GVariant *rows[TS_TABLES];
    for (int table = 0; table < TS_TABLES; table++)
        rows[table] = g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, image->tables[table]->data,
                                                (gsize)image->tables[table]->len * row_bytes[table], 1);
    GVariant *tables = g_variant_new_array(NULL, rows, TS_TABLES);
    g_autofree char *checksum = checksum_of(tables);
    g_autoptr(GVariant) contents = g_variant_ref_sink(g_variant_new("(s@aay)", checksum, tables));

    g_autofree char *quoted = g_shell_quote(simulator);
    GString *file = g_string_new(NULL);
    g_string_printf(file, MAGIC "%d\nexec %s exec \"$0\" \"$@\"\n", TS_IMAGE_FORMAT, quoted);
    g_string_append_c(file, '\0');
    g_string_append_len(file, g_variant_get_data(contents), (gssize)g_variant_get_size(contents));
    return file;
}

static TsImage *parse_tables(const char *data, gsize size)
{
    g_autoptr(GBytes) bytes = g_bytes_new(data, size);
    g_autoptr(GVariant) contents =
        g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(CONTENTS_TYPE), bytes, FALSE));
    g_autoptr(GVariant) tables = NULL;
    const char *stored;
    g_variant_get(contents, "(&s@aay)", &stored, &tables);
    g_autofree char *checksum = checksum_of(tables);
    if (!g_str_equal(stored, checksum) || g_variant_n_children(tables) != TS_TABLES)
        return NULL;

    TsImage *image = ts_image_new();
    for (int table = 0; table < TS_TABLES; table++) {
        g_autoptr(GVariant) rows = g_variant_get_child_value(tables, table);
        g_array_append_vals(image->tables[table], g_variant_get_data(rows),
                            g_variant_get_size(rows) / row_bytes[table]);
    }
    return image;
}

TsImage *ts_image_read(const char *path, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autofree char *text = NULL;
    gsize size = 0;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "there is no program %s; make one with 'taihusim cc'",
                    path);
        return NULL;
    }
    if (!g_file_get_contents(path, &text, &size, &cause)) {
        g_set_error_literal(error, TS_ERROR, TS_ERROR_INPUT, cause->message);
        return NULL;
    }
    if (!g_str_has_prefix(text, MAGIC)) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                    "%s was not linked by 'taihusim cc'; build it from its source with that, or with "
                    "'taihusim env make'",
                    path);
        return NULL;
    }
    gint64 format = g_ascii_strtoll(text + strlen(MAGIC), NULL, 10);
    if (format != TS_IMAGE_FORMAT) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                    "%s has format %d, and this taihusim runs format %d; link it again", path, (int)format,
                    TS_IMAGE_FORMAT);
        return NULL;
    }
    gsize script_bytes = MIN(strlen(text) + 1, size);
    TsImage *image = parse_tables(text + script_bytes, size - script_bytes);
    if (image == NULL)
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "%s is damaged; link it again", path);
    return image;
}
