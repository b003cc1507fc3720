/* Reads INI files.
 *
 * No library keeps what docs/experiments.md promises. inih does not report a section that has no keys, such
 * as a series that changes nothing; it cuts a section's name at 49 bytes or its first ], and a line at 199.
 * GKeyFile gives no line numbers, refuses comments that begin with ; and lets a repeated key pass. */
#include "base/ini.h"

#include <string.h>

#include "base/paths.h"
#include "taihusim.h"

#define EXCERPT_LETTERS 60

typedef struct {
    const char *path;
    TsIni *ini;
    GHashTable *seen; /* of "SECTION\nKEY" */
} Parser;

static void free_entry(gpointer data)
{
    TsIniEntry *entry = data;
    g_free(entry->section);
    g_free(entry->key);
    g_free(entry->value);
    g_free(entry->whole);
    g_free(entry);
}

static void free_header(gpointer data)
{
    TsIniHeader *header = data;
    g_free(header->text);
    g_ptr_array_unref(header->entries);
    g_free(header);
}

void ts_ini_free(TsIni *ini)
{
    g_ptr_array_unref(ini->headers);
    g_ptr_array_unref(ini->entries);
    g_free(ini);
}

static gboolean refuse(const Parser *parser, int line, const char *text, const char *fault, GError **error)
{
    g_autofree char *start = g_utf8_substring(text, 0, MIN(g_utf8_strlen(text, -1), EXCERPT_LETTERS));
    g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "%s, line %d: '%s' %s", parser->path, line, start, fault);
    return FALSE;
}

/* Strips in place. Text that was copied from a web page has no-break spaces. */
static char *strip(char *text)
{
    const char *start = text, *end = text + strlen(text);
    while (start < end && g_unichar_isspace(g_utf8_get_char(start)))
        start = g_utf8_next_char(start);
    while (end > start && g_unichar_isspace(g_utf8_get_char(g_utf8_prev_char(end))))
        end = g_utf8_prev_char(end);
    memmove(text, start, end - start);
    text[end - start] = '\0';
    return text;
}

static char *without_comment(const char *text)
{
    gboolean quoted = FALSE;
    const char *end = text;
    for (; *end != '\0'; end++) {
        quoted ^= *end == '"';
        if (!quoted && (*end == '#' || *end == ';') && end > text && g_ascii_isspace(end[-1]))
            break;
    }
    return strip(g_strndup(text, end - text));
}

static char *value_of(const char *text)
{
    g_autofree char *value = without_comment(text);
    gsize length = strlen(value);
    /* Quotes that keep a comma or a sign from being read as one stay, for the reader of lists. */
    if (length > 2 && *value == '"' && strcspn(value + 1, "\",#;") == length - 2 &&
        value[length - 1] == '"') {
        memmove(value, value + 1, length - 2);
        value[length - 2] = '\0';
    }
    if (g_ascii_strcasecmp(value, "true") == 0 || g_ascii_strcasecmp(value, "false") == 0)
        return g_ascii_strdown(value, -1);
    return g_steal_pointer(&value);
}

/* Whether the line was a header. */
static gboolean add_header(Parser *parser, const char *text, int line)
{
    if (*text != '[')
        return FALSE;
    g_autofree char *brackets = without_comment(text);
    if (!g_str_has_suffix(brackets, "]")) { /* then the sign is part of the name, as in [case Run #1] */
        g_free(brackets);
        brackets = g_strdup(text);
    }
    if (!g_str_has_suffix(brackets, "]"))
        return FALSE;
    TsIniHeader header = {.text = strip(g_strndup(brackets + 1, strlen(brackets) - 2)),
                          .line = line,
                          .entries = g_ptr_array_new()};
    g_ptr_array_add(parser->ini->headers, g_memdup2(&header, sizeof header));
    return TRUE;
}

static gboolean add_entry(Parser *parser, const char *text, int line, GError **error)
{
    const GPtrArray *headers = parser->ini->headers;
    const char *equals = strchr(text, '=');
    if (equals == NULL || equals == text)
        return refuse(parser, line, text, "is neither a [section] nor KEY = VALUE", error);
    g_autofree char *key = strip(g_strndup(text, equals - text));
    if (headers->len == 0)
        return refuse(parser, line, key, "comes before any [section]", error);
    TsIniHeader *header = headers->pdata[headers->len - 1];
    if (!g_hash_table_add(parser->seen, g_strconcat(header->text, "\n", key, NULL)))
        return refuse(parser, line, key, "is given twice", error);

    TsIniEntry *entry = g_new(TsIniEntry, 1);
    *entry = (TsIniEntry){.section = g_strdup(header->text),
                          .key = g_steal_pointer(&key),
                          .value = value_of(equals + 1),
                          .line = line,
                          .whole = strip(g_strdup(equals + 1))};
    g_ptr_array_add(parser->ini->entries, entry);
    g_ptr_array_add(header->entries, entry);
    return TRUE;
}

static gboolean add_lines(Parser *parser, GStrv lines, TsIniSyntax syntax, GError **error)
{
    for (int next = 0; lines[next] != NULL;) {
        int line = next + 1;
        g_autoptr(GString) text = g_string_new(strip(lines[next++]));
        while (syntax == TS_INI_CONTINUED && text->len > 0 && text->str[text->len - 1] == '\\' &&
               lines[next] != NULL) {
            g_string_truncate(text, text->len - 1);
            g_string_append(text, strip(lines[next++]));
        }
        char first = *strip(text->str);
        if (first == '\0' || first == '#' || first == ';' || add_header(parser, text->str, line))
            continue;
        if (!add_entry(parser, text->str, line, error))
            return FALSE;
    }
    return TRUE;
}

TsIni *ts_ini_load(const char *what, const char *path, TsIniSyntax syntax, GError **error)
{
    g_autofree char *text = NULL;
    gsize size = 0;
    if (!ts_small_file_read(what, path, &text, &size, error))
        return NULL;
    if (!g_utf8_validate_len(text, size, NULL)) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "%s is not text in UTF-8; save it as UTF-8", path);
        return NULL;
    }
    g_autoptr(TsIni) ini = g_new(TsIni, 1);
    ini->headers = g_ptr_array_new_with_free_func(free_header);
    ini->entries = g_ptr_array_new_with_free_func(free_entry);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_auto(GStrv) crlf_lines = g_strsplit(text, "\r\n", -1);
    g_autofree char *without_crlf = g_strjoinv("\n", crlf_lines);
    g_auto(GStrv) lines = g_strsplit_set(without_crlf, "\r\n", -1);
    if (!add_lines(&(Parser){.path = path, .ini = ini, .seen = seen}, lines, syntax, error))
        return NULL;
    if (ini->entries->len > 0)
        return g_steal_pointer(&ini);
    g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "%s has no KEY = VALUE line", path);
    return NULL;
}

GPtrArray *ts_ini_read(const char *what, const char *path, GError **error)
{
    g_autoptr(TsIni) ini = ts_ini_load(what, path, TS_INI_PLAIN, error);
    if (ini == NULL)
        return NULL;
    GPtrArray *entries = ini->entries;
    ini->entries = g_ptr_array_new();
    return entries;
}
