#include "base/ini.h"

#include <string.h>

#include "base/paths.h"
#include "taihusim.h"

static void free_entry(gpointer data)
{
    TsIniEntry *entry = data;
    g_free(entry->section);
    g_free(entry->key);
    g_free(entry->value);
    g_free(entry);
}

static gpointer refuse(const char *path, int line, const char *text, const char *fault, GError **error)
{
    g_autofree char *start = g_utf8_substring(text, 0, MIN(g_utf8_strlen(text, -1), 60));
    g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "%s, line %d: '%s' %s", path, line, start, fault);
    return NULL;
}

GPtrArray *ts_ini_parse(const char *path, const char *text, gsize size, GError **error)
{
    if (!g_utf8_validate_len(text, size, NULL)) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "%s is not text; save it as UTF-8", path);
        return NULL;
    }
    g_autofree char *terminated = g_strndup(text, size);
    g_auto(GStrv) lines = g_strsplit(terminated, "\n", -1);
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(free_entry);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const char *section = NULL;
    for (int i = 0; lines[i] != NULL; i++) {
        char *line = g_strstrip(lines[i]), *equals = strchr(line, '=');
        if (*line == '\0' || *line == '#' || *line == ';')
            continue;
        if (*line == '[' && g_str_has_suffix(line, "]")) {
            line[strlen(line) - 1] = '\0';
            section = g_strstrip(line + 1);
            continue;
        }
        if (equals == NULL || equals == line)
            return refuse(path, i + 1, line, "is neither a [section] nor KEY = VALUE", error);
        *equals = '\0';
        g_strchomp(line);
        if (section == NULL)
            return refuse(path, i + 1, line, "comes before any [section]", error);
        if (!g_hash_table_add(seen, g_strconcat(section, "\n", line, NULL)))
            return refuse(path, i + 1, line, "is given twice", error);
        TsIniEntry entry = {g_strdup(section), g_strdup(line), g_strdup(g_strchug(equals + 1)), i + 1};
        g_ptr_array_add(entries, g_memdup2(&entry, sizeof entry));
    }
    if (entries->len > 0)
        return g_steal_pointer(&entries);
    g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "%s has no KEY = VALUE line", path);
    return NULL;
}

GPtrArray *ts_ini_read(const char *what, const char *path, GError **error)
{
    g_autofree char *text = NULL;
    gsize size = 0;
    return ts_small_file_read(what, path, &text, &size, error) ? ts_ini_parse(path, text, size, error) : NULL;
}
