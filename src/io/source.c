#include "io/source.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"

enum {
    CHUNK_BYTES = 1 << 16,
    MAGIC_BYTES = 16,
    DEFLATE_MOST_RATIO = 1032, /* a match of 258 bytes in two bits */
};

static const char gzip_magic[] = "\x1f\x8b";

gboolean ts_source_fail(const TsSource *source, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "%s: %s", source->name, text);
    return FALSE;
}

gboolean ts_source_begins_with(const TsSource *source, const char *magic)
{
    return strncmp(source->next, magic, strlen(magic)) == 0;
}

void ts_source_skip(TsSource *source, gsize bytes)
{
    source->next += bytes;
    source->available -= bytes;
}

/* Leaves at least a chunk and a NUL free behind the window. */
static gboolean make_room(TsSource *source, GError **error)
{
    if (source->next != source->buffer)
        source->next = memmove(source->buffer, source->next, source->available);
    if (source->available + CHUNK_BYTES < source->capacity)
        return TRUE;
    if (!ts_host_can_hold(source->capacity, source->name, error))
        return FALSE;
    char *larger = g_try_realloc(source->buffer, 2 * source->capacity);
    if (larger == NULL)
        return ts_source_fail(source, error, "this computer has no memory left to read it");
    source->next = source->buffer = larger;
    source->capacity *= 2;
    return TRUE;
}

static gboolean read_chunk(TsSource *source, GError **error)
{
    ssize_t bytes = TEMP_FAILURE_RETRY(read(source->fd, source->next + source->available, CHUNK_BYTES));
    if (bytes < 0)
        return ts_source_fail(source, error, "cannot read it: %s", g_strerror(errno));
    source->available += bytes;
    source->ended = bytes == 0;
    return TRUE;
}

static gboolean convert_chunk(TsSource *source, GError **error)
{
    TsSource *inner = source->inner;
    gboolean is_gzip = G_IS_ZLIB_DECOMPRESSOR(source->converter);
    gsize taken = 0, made = 0;
    if (!ts_source_fill(inner, MAGIC_BYTES, error))
        return FALSE;
    GConverterResult result = g_converter_convert(
        source->converter, inner->next, inner->available, source->next + source->available, CHUNK_BYTES,
        inner->ended ? G_CONVERTER_INPUT_AT_END : G_CONVERTER_NO_FLAGS, &taken, &made, NULL);
    if (result == G_CONVERTER_ERROR)
        return ts_source_fail(source, error, "its %s is truncated or damaged; copy or download it again",
                              is_gzip ? "gzip stream" : "UTF-16 text");
    ts_source_skip(inner, taken);
    source->available += made;
    if (result != G_CONVERTER_FINISHED)
        return TRUE;

    /* `cat a.gz b.gz` and bgzip make files of several members. Tape archivers pad with zeros. */
    g_converter_reset(source->converter);
    if (!ts_source_fill(inner, MAGIC_BYTES, error))
        return FALSE;
    source->ended = inner->next[0] == '\0';
    return TRUE;
}

gboolean ts_source_fill(TsSource *source, gsize wanted, GError **error)
{
    while (source->available < wanted && !source->ended) {
        if (!make_room(source, error) || !(source->inner ? convert_chunk : read_chunk)(source, error))
            return FALSE;
        source->next[source->available] = '\0';
    }
    return TRUE;
}

static TsSource *source_new(const char *name)
{
    TsSource *source = g_new(TsSource, 1);
    *source = (TsSource){.name = g_strdup(name), .most_bytes = INFINITY, .fd = -1};
    source->capacity = (gsize)2 * CHUNK_BYTES;
    source->next = source->buffer = g_malloc0(source->capacity);
    return source;
}

/* Replaces `*source` by its conversion. Takes the converter. */
static gboolean wrap(TsSource **source, gpointer converter, double most_ratio, GError **error)
{
    if (converter == NULL)
        return ts_source_fail(*source, error, "this computer cannot convert its encoding; save it as UTF-8");
    TsSource *outer = source_new((*source)->name);
    outer->inner = *source;
    outer->converter = converter;
    outer->most_bytes = most_ratio * outer->inner->most_bytes;
    *source = outer;
    return ts_source_fill(outer, MAGIC_BYTES, error);
}

/* With no byte-order mark, UTF-16 shows as a zero beside each ASCII character. */
static const char *wide_encoding(const TsSource *source)
{
    const char *byte = source->next;
    if (ts_source_begins_with(source, "\xff\xfe"))
        return "UTF-16LE";
    if (ts_source_begins_with(source, "\xfe\xff"))
        return "UTF-16BE";
    if (source->available >= 4 && byte[0] > 0 && byte[1] == 0 && byte[2] > 0 && byte[3] == 0)
        return "UTF-16LE";
    if (source->available >= 4 && byte[0] == 0 && byte[1] > 0 && byte[2] == 0 && byte[3] > 0)
        return "UTF-16BE";
    return NULL;
}

static gboolean unwrap_encodings(TsSource **source, GError **error)
{
    if (ts_source_begins_with(*source, gzip_magic) &&
        !wrap(source, g_zlib_decompressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP), DEFLATE_MOST_RATIO, error))
        return FALSE;
    const char *encoding = wide_encoding(*source);
    if (encoding != NULL && !wrap(source, g_charset_converter_new("UTF-8", encoding, NULL), 1.5, error))
        return FALSE;
    if (ts_source_begins_with(*source, "\xef\xbb\xbf"))
        ts_source_skip(*source, 3);
    return TRUE;
}

TsSource *ts_source_open(const char *path, GError **error)
{
    gboolean is_stdin = g_str_equal(path, "-");
    g_autoptr(TsSource) source = source_new(is_stdin ? "standard input" : path);
    struct stat status;
    source->fd = is_stdin ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (source->fd < 0 || fstat(source->fd, &status) != 0) {
        ts_source_fail(source, error, "cannot open it: %s", g_strerror(errno));
        return NULL;
    }
    if (S_ISREG(status.st_mode))
        source->most_bytes = status.st_size;
    if (!ts_source_fill(source, MAGIC_BYTES, error) || !unwrap_encodings(&source, error))
        return NULL;
    return g_steal_pointer(&source);
}

void ts_source_free(TsSource *source)
{
    if (source == NULL)
        return;
    if (source->fd >= 0)
        close(source->fd);
    ts_source_free(source->inner);
    g_clear_object(&source->converter);
    g_free(source->buffer);
    g_free(source->name);
    g_free(source);
}
