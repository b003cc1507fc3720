/* Two runs in one page. Each run's data is lifted out of its own page, and the page's scripts do the rest. */
#include <string.h>

#include "base/paths.h"
#include "views/formats.h"

#define BASE64 "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/="

/* The text of a part of a page's data, or NULL if it has no such part, or only its beginning. */
static char *find_part(const char *page, const char *type, const char *id)
{
    g_autofree char *opening = g_strdup_printf(TS_PART_OPENING, type, id);
    const char *text = strstr(page, opening);
    if (text == NULL)
        return NULL;
    text += strlen(opening);
    gsize length = strcspn(text, "<");
    return g_str_has_prefix(text + length, TS_PART_CLOSING) ? g_strndup(text, length) : NULL;
}

static void append_part(GString *data, const char *type, const char *id, const char *suffix, const char *text)
{
    g_autofree char *own_id = g_strconcat(id, suffix, NULL);
    g_string_append_printf(data, TS_PART_OPENING "%s" TS_PART_CLOSING "\n", type, own_id, text);
}

static gboolean is_base64(const char *text)
{
    return text[strspn(text, BASE64)] == '\0' && strlen(text) % 4 == 0;
}

/* NULL unless the text is an object with all that every run has. */
static JsonObject *parse_run(const char *text)
{
    static const char *const keys[] = {"format",  "result.time.total_s", "result.breakdown_s", "machine",
                                       "network", "timeline.tracks",     "timeline.labels"};
    g_autoptr(JsonObject) run = ts_json_parse(text);
    for (gsize i = 0; i < G_N_ELEMENTS(keys); i++)
        if (ts_json_find(run, keys[i]) == NULL)
            return NULL;
    return g_steal_pointer(&run);
}

static gboolean refuse(GError **error, const char *path, const char *reason)
{
    g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "%s %s", path, reason);
    return FALSE;
}

/* Appends the parts of the page at `path`, with `suffix` on their ids, and its file's name to `names`. */
static gboolean lift_run(GString *data, JsonArray *names, const char *path, const char *suffix,
                         GError **error)
{
    g_autofree char *page = NULL;
    gsize size = 0;
    if (!ts_small_file_read("the report", path, &page, &size, error))
        return FALSE;
    g_autofree char *text = find_part(page, TS_JSON_PART, "run");
    g_autofree char *events = find_part(page, TS_BYTES_PART, "events");
    g_autofree char *points = find_part(page, TS_BYTES_PART, "points");
    g_autofree char *compared = find_part(page, TS_JSON_PART, "compared");
    g_autoptr(JsonObject) run = parse_run(text);
    if (compared != NULL)
        return refuse(error, path, "is a comparison already; give the page of one of its runs");
    if (run != NULL && !(ts_json_number(run, "format") <= TS_REPORT_FORMAT))
        return refuse(error, path, "was written by a later taihusim; compare it with that one");
    if (run == NULL || events == NULL || !is_base64(events) ||
        (json_object_has_member(run, "axes") && (points == NULL || !is_base64(points))))
        return refuse(error, path, "is not a whole page of a run; write one with --report FILE.html");

    append_part(data, TS_JSON_PART, "run", suffix, text);
    append_part(data, TS_BYTES_PART, "events", suffix, events);
    if (points != NULL)
        append_part(data, TS_BYTES_PART, "points", suffix, points);
    g_autofree char *name = g_filename_display_basename(path);
    json_array_add_string_element(names, name);
    return TRUE;
}

GString *ts_draw_comparison(const char *first_path, const char *second_path, GError **error)
{
    g_autoptr(GString) data = g_string_new(NULL);
    g_autoptr(JsonObject) compared = json_object_new();
    JsonArray *names = json_array_new();
    json_object_set_array_member(compared, "names", names);
    if (!lift_run(data, names, first_path, "-A", error) || !lift_run(data, names, second_path, "-B", error))
        return NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    ts_append_json(text, compared);
    append_part(data, TS_JSON_PART, "compared", "", text->str);
    return ts_report_page(data->str, error);
}
