/* Reads experiments/contents.cfg, whose first lines describe its keys. */
#include "study/page/contents.h"

#include <string.h>

#include "base/paths.h"
#include "study/page/html.h"

#define GROUP "group "
#define TERM "term."

static gboolean lists(const TsPageGroup *group, const char *key, const char *name)
{
    for (guint i = 0; group->words != NULL && i < group->words->entries->len; i++) {
        const TsIniEntry *entry = group->words->entries->pdata[i];
        g_autoptr(GPtrArray) patterns = g_str_equal(entry->key, key) ? ts_list_split(entry->value) : NULL;
        for (guint j = 0; patterns != NULL && j < patterns->len; j++)
            if (name != NULL && g_pattern_match_simple(patterns->pdata[j], name))
                return TRUE;
    }
    return FALSE;
}

/* The last group takes the rest. */
static TsPageGroup *group_of(GArray *groups, const TsExperiment *experiment)
{
    for (guint i = 0; i < groups->len; i++)
        if (lists(&g_array_index(groups, TsPageGroup, i), "experiments", experiment->name))
            return &g_array_index(groups, TsPageGroup, i);
    for (guint i = 0; i < groups->len; i++)
        if (lists(&g_array_index(groups, TsPageGroup, i), "algorithm",
                  ts_point_get(experiment->points->pdata[0], "algorithm")))
            return &g_array_index(groups, TsPageGroup, i);
    return &g_array_index(groups, TsPageGroup, groups->len - 1);
}

static void add_group(TsContents *contents, const char *title, const TsIniHeader *words)
{
    TsPageGroup group = {.title = title, .words = words, .sweeps = g_ptr_array_new()};
    g_array_append_val(contents->groups, group);
}

static void clear_group(gpointer group)
{
    g_ptr_array_unref(((TsPageGroup *)group)->sweeps);
}

static gboolean read_sections(TsContents *contents, GError **error)
{
    g_autofree char *path = ts_data_path("experiments/contents.cfg");
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return TRUE;
    contents->ini = ts_ini_load("the contents of the page", path, TS_INI_CONTINUED, error);
    for (guint i = 0; contents->ini != NULL && i < contents->ini->headers->len; i++) {
        const TsIniHeader *header = contents->ini->headers->pdata[i];
        if (g_str_equal(header->text, "introduction")) {
            contents->introduction = header;
        } else if (g_str_equal(header->text, "accuracy")) {
            contents->accuracy = header;
        } else if (g_str_has_prefix(header->text, GROUP)) {
            add_group(contents, header->text + strlen(GROUP), header);
        } else {
            g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                        "%s, line %d: the sections are [introduction], [accuracy] and [group TITLE]", path,
                        header->line);
            return FALSE;
        }
    }
    return contents->ini != NULL;
}

TsContents *ts_contents_read(const GPtrArray *sweeps, GError **error)
{
    g_autoptr(TsContents) contents = g_new0(TsContents, 1);
    contents->groups = g_array_new(FALSE, FALSE, sizeof(TsPageGroup));
    g_array_set_clear_func(contents->groups, clear_group);
    contents->sections = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    if (!read_sections(contents, error))
        return NULL;
    add_group(contents, contents->groups->len > 0 ? "Other experiments" : "Experiments", NULL);
    for (guint i = 0; i < sweeps->len; i++) {
        TsSweep *sweep = sweeps->pdata[i];
        g_ptr_array_add(group_of(contents->groups, sweep->experiment)->sweeps, sweep);
    }
    for (guint i = contents->groups->len; i-- > 0;)
        if (g_array_index(contents->groups, TsPageGroup, i).sweeps->len == 0)
            g_array_remove_index(contents->groups, i);
    return g_steal_pointer(&contents);
}

void ts_contents_free(TsContents *contents)
{
    g_clear_pointer(&contents->ini, ts_ini_free);
    g_array_unref(contents->groups);
    g_hash_table_unref(contents->sections);
    g_free(contents);
}

void ts_contents_add_words(GString *page, const TsIniHeader *words)
{
    gboolean in_list = FALSE;
    for (guint i = 0; words != NULL && i < words->entries->len; i++) {
        const TsIniEntry *entry = words->entries->pdata[i];
        gboolean is_term = g_str_has_prefix(entry->key, TERM);
        if (is_term != in_list)
            g_string_append(page, is_term ? "<dl>\n" : "</dl>\n");
        in_list = is_term;
        if (is_term)
            ts_html_add(page, "<dt>%s<dd>%s\n", entry->key + strlen(TERM), entry->whole);
        else if (g_str_has_prefix(entry->key, "source"))
            ts_html_add(page, "<p class='source'>%s</p>\n", entry->whole);
        else if (g_str_has_prefix(entry->key, "text"))
            ts_html_add(page, "<p>%s</p>\n", entry->whole);
    }
    if (in_list)
        g_string_append(page, "</dl>\n");
}
