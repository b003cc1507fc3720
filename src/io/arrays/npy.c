/* NumPy's .npy, versions 1 to 3: a magic string, a length, and a Python dictionary that describes the array.
 */
#include <string.h>

#include "io/arrays/tensor.h"
#include "io/parsers.h"

static const char magic[] = "\x93NUMPY";

gboolean ts_is_npy(const TsSource *source)
{
    return ts_source_begins_with(source, magic);
}

static gboolean refuse_header(const TsSource *source, const char *fault, GError **error)
{
    return ts_source_fail(source, error, "the .npy header %s; save the array again with numpy.save", fault);
}

static gboolean take_header(TsSource *source, char **header, GError **error)
{
    const gsize version_at = 6, length_at = 8, most_bytes = 1 << 16;
    const guint8 *bytes = (const guint8 *)source->next;
    if (source->available < length_at + 4)
        return refuse_header(source, "is truncated", error);
    if (bytes[version_at] < 1 || bytes[version_at] > 3)
        return refuse_header(source, "is not of version 1, 2 or 3", error);
    gsize start = length_at + (bytes[version_at] == 1 ? 2 : 4), length = 0;
    for (gsize i = start; i-- > length_at;)
        length = length << 8 | bytes[i];
    if (length > most_bytes)
        return refuse_header(source, "is too long for an array of numbers", error);
    if (!ts_source_fill(source, start + length, error))
        return FALSE;
    if (source->available < start + length)
        return refuse_header(source, "is truncated", error);
    *header = g_utf8_make_valid(source->next + start, (gssize)length);
    ts_source_skip(source, start + length);
    return TRUE;
}

/* The first group of `pattern` in the value of `key`, or NULL. */
static char *look_up(const char *header, const char *key, const char *pattern)
{
    g_autofree char *whole = g_strdup_printf("['\"]%s['\"]\\s*:\\s*%s", key, pattern);
    g_autoptr(GRegex) regex = g_regex_new(whole, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, header, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

/* Such as "<f8". */
static gboolean parse_type(const char *type, TsTensor *tensor)
{
    if (!g_regex_match_simple("^[<>|=]?(b1|[iu][1248]|f[248]|f1[26])$", type, 0, 0))
        return FALSE;
    tensor->big_endian = *type == '>' || (*type != '<' && G_BYTE_ORDER == G_BIG_ENDIAN);
    type += !g_ascii_isalpha(*type);
    tensor->kind = *type == 'b' ? 'u' : *type;
    tensor->size = (int)g_ascii_strtoll(type + 1, NULL, 10);
    return tensor->size <= 8 || tensor->size == sizeof(long double);
}

/* Such as "3, 4" or, from Python 2, "2L,". */
static gboolean parse_shape(const char *text, TsTensor *tensor)
{
    for (text += strspn(text, " "); *text != '\0'; text += strspn(text, " ")) {
        char *end = NULL;
        if (!g_ascii_isdigit(*text) || tensor->axes == TS_MAX_AXES)
            return FALSE;
        tensor->shape[tensor->axes++] = g_ascii_strtoull(text, &end, 10);
        text = end + strspn(end, "L ");
        if (*text != '\0' && *text++ != ',')
            return FALSE;
    }
    return TRUE;
}

static gboolean refuse_type(const TsSource *source, const char *type, GError **error)
{
    g_autofree char *excerpt = ts_cell_excerpt((TsCell){type, strlen(type)});
    const char *content = *type == '[' ? "records" : strchr(type, 'O') ? "Python objects" : "values";
    return ts_source_fail(source, error,
                          "it holds %s of type %s, which are not real numbers; "
                          "save a plain array, such as array.astype(float)",
                          content, excerpt);
}

gboolean ts_read_npy(TsReader *reader, GError **error)
{
    g_autofree char *header = NULL;
    if (!take_header(reader->source, &header, error))
        return FALSE;
    g_autofree char *type = look_up(header, "descr", "['\"]?(\\[.*\\]|[^'\"]+)");
    g_autofree char *order = look_up(header, "fortran_order", "(True|False)");
    g_autofree char *shape = look_up(header, "shape", "\\(([^)]*)\\)");
    TsTensor tensor = {.fortran_order = g_strcmp0(order, "True") == 0};
    if (type == NULL || order == NULL || shape == NULL || !parse_shape(shape, &tensor))
        return refuse_header(reader->source, "lacks a valid descr, fortran_order or shape", error);
    if (!parse_type(type, &tensor))
        return refuse_type(reader->source, type, error);
    return ts_read_tensor(reader, &tensor, error);
}
