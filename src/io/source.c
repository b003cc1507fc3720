/* Opens a file or a pipe, stacks a layer on it for each compression, archive or encoding, and fills the
 * window that the parsers read. */
#include "io/source.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unicode/ucsdet.h>
#include <unistd.h>

#include "base/array.h"

enum {
    CHUNK_BYTES = 1 << 16,
    MAGIC_BYTES = TS_ARCHIVE_MAGIC_BYTES,
    MOST_LAYERS = 4,           /* of compression and archives */
    DEFLATE_MOST_RATIO = 1032, /* a match of 258 bytes in two bits */
};

static const char gzip_magic[] = "\x1f\x8b\x08";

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

gint64 ts_source_file_bytes(const TsSource *source)
{
    return source->inner == NULL && isfinite(source->most_bytes) ? (gint64)source->most_bytes : 0;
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
                              is_gzip ? "gzip stream" : "text");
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

static gboolean unpack_chunk(TsSource *source, GError **error)
{
    gssize bytes = ts_archive_read(source->archive, source->next + source->available, CHUNK_BYTES, error);
    if (bytes < 0)
        return FALSE;
    source->available += bytes;
    source->ended = bytes == 0;
    return TRUE;
}

static gboolean add_chunk(TsSource *source, GError **error)
{
    if (source->archive != NULL)
        return unpack_chunk(source, error);
    if (source->converter != NULL)
        return convert_chunk(source, error);
    return read_chunk(source, error);
}

gboolean ts_source_fill(TsSource *source, gsize wanted, GError **error)
{
    while (source->available < wanted && !source->ended) {
        if (!make_room(source, error) || !add_chunk(source, error))
            return FALSE;
        source->next[source->available] = '\0';
    }
    return TRUE;
}

/* ---- Layers ---- */

static TsSource empty_source(const char *name, const char *file_name)
{
    const gsize capacity = (gsize)2 * CHUNK_BYTES;
    char *buffer = g_malloc0(capacity);
    return (TsSource){
        .name = g_strdup(name),
        .file_name = g_ascii_strdown(file_name, -1),
        .next = buffer,
        .most_bytes = INFINITY,
        .fd = -1,
        .buffer = buffer,
        .capacity = capacity,
    };
}

/* What `source` has been becomes its inner source. */
static void add_layer(TsSource *source)
{
    TsSource *inner = g_memdup2(source, sizeof *source);
    *source = empty_source(inner->name, inner->file_name);
    source->inner = inner;
}

/* Takes the converter. */
static gboolean convert(TsSource *source, gpointer converter, double most_ratio, GError **error)
{
    if (converter == NULL)
        return ts_source_fail(source, error, "this computer cannot convert its encoding; save it as UTF-8");
    add_layer(source);
    source->converter = converter;
    source->most_bytes = most_ratio * source->inner->most_bytes;
    return ts_source_fill(source, MAGIC_BYTES, error);
}

static gssize feed_archive(gpointer data, gconstpointer *bytes, GError **error)
{
    TsSource *inner = data;
    if (!ts_source_fill(inner, 1, error))
        return -1;
    gsize size = inner->available;
    *bytes = inner->next;
    ts_source_skip(inner, size);
    return (gssize)size;
}

static gboolean unpack(TsSource *source, GError **error)
{
    add_layer(source);
    TsSource *inner = source->inner;
    source->archive = ts_archive_open(inner->name, inner->next, inner->available, feed_archive, inner, error);
    if (source->archive == NULL)
        return FALSE;
    const char *member = ts_archive_member(source->archive);
    if (member != NULL) {
        g_free(source->name);
        g_free(source->file_name);
        source->name = g_strdup_printf("%s (%s)", inner->name, member);
        source->file_name = g_ascii_strdown(member, -1);
    }
    return ts_source_fill(source, MAGIC_BYTES, error);
}

static void cut_compression_suffix(char *file_name)
{
    static const char *const suffixes[] = {".gz", ".bz2", ".xz", ".zst", NULL};
    char *dot = strrchr(file_name, '.');
    if (dot != NULL && g_strv_contains(suffixes, dot))
        *dot = '\0';
}

static gboolean unwrap(TsSource *source, GError **error)
{
    for (int layers = 0;; layers++) {
        gboolean is_gzip = ts_source_begins_with(source, gzip_magic), opened = FALSE;
        cut_compression_suffix(source->file_name);
        if (!is_gzip && !ts_is_archive(source->next, source->available))
            return TRUE;
        if (layers == MOST_LAYERS)
            return ts_source_fail(source, error, "it is packed more than the limit of %d times; unpack it",
                                  MOST_LAYERS);
        if (is_gzip)
            opened = convert(source, g_zlib_decompressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP),
                             DEFLATE_MOST_RATIO, error);
        else
            opened = unpack(source, error);
        if (!opened)
            return FALSE;
    }
}

/* ICU names the encoding. It tells those of one byte apart by the language, which a table has too little of,
 * and of them only Windows-1252 is promised, which is Latin-1 and a few signs more. */
static const char *encoding_of(const TsSource *source)
{
    const int32_t least_confidence = 30; /* of 100; ICU gives any bytes at all 10 as UTF-16 */
    const char *encoding = "WINDOWS-1252";
    UErrorCode status = U_ZERO_ERROR;
    int32_t count = 0;
    UCharsetDetector *detector = ucsdet_open(&status);
    ucsdet_setText(detector, source->next, (int32_t)source->available, &status);
    const UCharsetMatch **best_first = ucsdet_detectAll(detector, &count, &status);
    while (count-- > 0) {
        const char *name = ucsdet_getName(best_first[count], &status);
        if ((g_str_equal(name, "UTF-8") || g_str_has_prefix(name, "UTF-16")) &&
            ucsdet_getConfidence(best_first[count], &status) >= least_confidence)
            encoding = g_intern_string(name);
    }
    ucsdet_close(detector);
    return encoding;
}

gboolean ts_source_decode_text(TsSource *source, GError **error)
{
    if (!ts_source_fill(source, CHUNK_BYTES, error))
        return FALSE;
    gboolean is_ascii = strlen(source->next) == source->available && g_str_is_ascii(source->next);
    const char *encoding = is_ascii ? "UTF-8" : encoding_of(source);
    if (!g_str_equal(encoding, "UTF-8")) {
        GCharsetConverter *converter = g_charset_converter_new("UTF-8", encoding, NULL);
        /* Windows-1252 lacks five bytes, which the names of other code pages may have. */
        if (converter != NULL)
            g_charset_converter_set_use_fallback(converter, !g_str_has_prefix(encoding, "UTF"));
        if (!convert(source, converter, 3, error))
            return FALSE;
    }
    if (ts_source_begins_with(source, "\xef\xbb\xbf"))
        ts_source_skip(source, 3);
    return TRUE;
}

/* ---- Opening and closing ---- */

TsSource *ts_source_open(const char *path, GError **error)
{
    gboolean is_stdin = g_str_equal(path, "-");
    g_autoptr(TsSource) source = g_new(TsSource, 1);
    *source = empty_source(is_stdin ? "standard input" : path, path);
    struct stat status;
    source->fd = is_stdin ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (source->fd < 0 || fstat(source->fd, &status) != 0) {
        ts_source_fail(source, error, "cannot open it: %s", g_strerror(errno));
        return NULL;
    }
    if (S_ISREG(status.st_mode))
        source->most_bytes = status.st_size;
    if (!ts_source_fill(source, MAGIC_BYTES, error) || !unwrap(source, error))
        return NULL;
    return g_steal_pointer(&source);
}

TsSource *ts_source_of_text(const char *name, const char *text)
{
    TsSource *source = g_new0(TsSource, 1);
    *source = (TsSource){.name = g_strdup(name), .available = strlen(text), .ended = TRUE, .fd = -1};
    source->next = source->buffer = g_strdup(text);
    return source;
}

gboolean ts_source_finish(TsSource *source, GPtrArray *notices, GError **error)
{
    for (; source != NULL; source = source->inner) {
        if (source->archive == NULL)
            continue;
        if (!ts_archive_finish(source->archive, notices, error))
            return FALSE;
        /* A tar file ends before the gzip stream around it does, and only there is the checksum. */
        for (TsSource *inner = source->inner; inner->converter != NULL && !inner->ended;) {
            ts_source_skip(inner, inner->available);
            if (!ts_source_fill(inner, 1, error))
                return FALSE;
        }
    }
    return TRUE;
}

void ts_source_free(TsSource *source)
{
    if (source == NULL)
        return;
    if (source->fd >= 0)
        close(source->fd);
    ts_archive_free(source->archive);
    ts_source_free(source->inner);
    g_clear_object(&source->converter);
    g_free(source->buffer);
    g_free(source->file_name);
    g_free(source->name);
    g_free(source);
}
