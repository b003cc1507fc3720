/* Looks a job up among the shipped timings. */
#include <taihusim/published.h>

#include "base/paths.h"

/* The cell of a line under the header's `name`, or "". */
static const char *cell(GStrv header, GStrv cells, const char *name)
{
    for (int i = 0; header[i] != NULL && cells[i] != NULL; i++)
        if (g_str_equal(header[i], name))
            return cells[i];
    return "";
}

static gboolean gives_time_of(GStrv header, const char *line, const TsProblem *problem, const char *strategy)
{
    const struct {
        const char *column;
        double value;
    } sizes[] = {{"n", problem->n},
                 {"d", problem->d},
                 {"k", problem->k},
                 {"nodes", problem->ranks / ts_machine_constant(problem, "cgs-per-node")}};
    g_auto(GStrv) cells = g_strsplit(line, ",", -1);
    for (gsize i = 0; i < G_N_ELEMENTS(sizes); i++)
        if (g_ascii_strtod(cell(header, cells, sizes[i].column), NULL) != sizes[i].value)
            return FALSE;
    g_autofree char *timed = g_strdup_printf("level%s-released", cell(header, cells, "level"));
    return g_str_equal(timed, strategy) && *cell(header, cells, "seconds") != '\0';
}

gboolean ts_has_published_time(const TsProblem *problem, const char *strategy)
{
    g_autofree char *path = ts_data_path("published/sc18.csv"), *text = NULL;
    gsize size = 0;
    if (problem->real != TS_F32 || !ts_small_file_read("the timings", path, &text, &size, NULL) || size == 0)
        return FALSE;
    g_auto(GStrv) lines = g_strsplit_set(text, "\r\n", -1);
    g_auto(GStrv) header = g_strsplit(lines[0], ",", -1);
    for (char **line = lines + 1; *line != NULL; line++)
        if (gives_time_of(header, *line, problem, strategy))
            return TRUE;
    return FALSE;
}
