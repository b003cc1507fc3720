/* Builds each program of published/programs.csv once, and runs it on all its rows. */
#include "study/accuracy/logged-programs.h"

#include "base/paths.h"
#include "io/tables/sheet.h"
#include "machine/platform/platform.h"
#include "study/accuracy/row.h"
#include "study/compiled.h"

#define MOST_SIZE 100000000

static void add_source(TsCompiledJob *job, const char *program, const char *suffix)
{
    g_autofree char *relative = g_strconcat("published/programs/", program, suffix, NULL),
                    *path = ts_data_path(relative);
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        ts_command_add(job->sources, "%s", path);
}

/* Of the rows from `first` to before `end`, which have one program and its flags. */
static TsCompiledJob *job_for(const TsSheet *sheet, guint first, guint end, GError **error)
{
    g_autoptr(TsCompiledJob) job = ts_compiled_job_new();
    add_source(job, ts_sheet_text(sheet, first, "program"), ".c");
    add_source(job, ts_sheet_text(sheet, first, "program"), "-slave.c");
    g_auto(GStrv) flags = g_strsplit(ts_sheet_text(sheet, first, "flags"), " ", -1);
    for (char **flag = flags; *flag != NULL; flag++)
        ts_command_add(job->flags, "%s", *flag);
    for (guint row = first; row < end; row++) {
        gint64 n = 0, rows = 0;
        if (!ts_sheet_integer(sheet, row, "n", MOST_SIZE, &n, error) ||
            !ts_sheet_integer(sheet, row, "rows", MOST_SIZE, &rows, error))
            return NULL;
        ts_command_add(job->arguments, "%d:%d", (int)n, (int)rows);
    }
    return g_steal_pointer(&job);
}

static gboolean add_row(JsonArray *rows, const TsSheet *sheet, guint row, double simulated_s, GError **error)
{
    double published_s = 0;
    if (!ts_sheet_measure(sheet, row, "seconds", &published_s, error))
        return FALSE;
    JsonObject *object = ts_json_add_object(rows);
    json_object_set_string_member(object, "program", ts_sheet_text(sheet, row, "program"));
    json_object_set_int_member(object, "n", g_ascii_strtoll(ts_sheet_text(sheet, row, "n"), NULL, 10));
    json_object_set_int_member(object, "rows", g_ascii_strtoll(ts_sheet_text(sheet, row, "rows"), NULL, 10));
    json_object_set_string_member(object, "use", ts_sheet_text(sheet, row, "use"));
    ts_row_compare(object, published_s, simulated_s);
    return TRUE;
}

static gboolean run_rows(JsonArray *rows, const TsSheet *sheet, guint first, guint end, const char *platform,
                         GStrv changes, GError **error)
{
    g_autoptr(TsCompiledJob) job = job_for(sheet, first, end, error);
    if (job == NULL)
        return FALSE;
    job->platform = g_strdup(platform);
    for (char **change = changes; change != NULL && *change != NULL; change++)
        ts_command_add(job->changes, "%s", *change);
    g_autoptr(JsonObject) result = ts_compiled_time(job, error);
    if (result == NULL)
        return FALSE;
    /* The programs print cycles, which is what the machine's counter gives them. */
    g_autoptr(TsPlatform) machine = ts_platform_open(platform, changes, TS_JOBS_COMPILED, error);
    for (guint row = first; machine != NULL && row < end; row++) {
        g_autofree char *key = g_strdup_printf("printed.row%u", row - first + 1);
        if (!add_row(rows, sheet, row,
                     ts_json_number(result, key) / ts_platform_machine(machine)->mpe_clock_hz, error))
            return FALSE;
    }
    return machine != NULL;
}

static gboolean are_alike(const TsSheet *sheet, guint a, guint b)
{
    return g_str_equal(ts_sheet_text(sheet, a, "program"), ts_sheet_text(sheet, b, "program")) &&
           g_str_equal(ts_sheet_text(sheet, a, "flags"), ts_sheet_text(sheet, b, "flags"));
}

JsonArray *ts_logged_programs_run(const char *platform, GStrv changes, GError **error)
{
    g_autofree char *path = ts_data_path("published/programs.csv");
    g_autoptr(TsSheet) sheet =
        ts_compiler_check(error) ? ts_sheet_read(path, "program,flags,n,rows,seconds,use", error) : NULL;
    if (sheet == NULL)
        return NULL;
    g_autoptr(JsonArray) rows = json_array_new();
    for (guint first = 0, end = 1; end <= sheet->rows->len; end++) {
        if (end < sheet->rows->len && are_alike(sheet, first, end))
            continue;
        if (!run_rows(rows, sheet, first, end, platform, changes, error))
            return NULL;
        first = end;
    }
    return g_steal_pointer(&rows);
}
