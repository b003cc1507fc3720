/* How much memory this process may still take: the least that the kernel, its control groups and its own
 * limit allow. Slurm and containers confine a job to a control group, which may lie deep in the tree. */
#include "base/host-memory.h"

#include <string.h>
#include <sys/resource.h>

#include "base/text.h"

/* The files of a group's memory controller. The page cache that it uses can be given back. */
typedef struct {
    const char *mount, *limit, *usage, *inactive_cache, *active_cache;
} Controller;

static const Controller version1 = {
    .mount = "sys/fs/cgroup/memory",
    .limit = "memory.limit_in_bytes",
    .usage = "memory.usage_in_bytes",
    .inactive_cache = "\ntotal_inactive_file ",
    .active_cache = "\ntotal_active_file ",
};

static const Controller version2 = {
    .mount = "sys/fs/cgroup",
    .limit = "memory.max",
    .usage = "memory.current",
    .inactive_cache = "\ninactive_file ",
    .active_cache = "\nactive_file ",
};

/* The number that follows `key` in a file of the kernel's. */
static double number_in(const char *folder, const char *name, const char *key, double otherwise)
{
    g_autofree char *path = g_build_filename(folder, name, NULL), *text = NULL;
    const char *found = g_file_get_contents(path, &text, NULL, NULL) ? strstr(text, key) : NULL;
    if (found == NULL)
        return otherwise;
    char *end = NULL;
    double value = g_ascii_strtod(found + strlen(key), &end);
    return end > found + strlen(key) ? value : otherwise;
}

/* Every group from the process's own up to the root may have a limit. */
static double room_in_groups(const char *root, const Controller *controller, const char *own_group)
{
    const double no_limit = 0x1p62; /* version 1 says nearly 2^63 */
    g_autofree char *group = g_strdup(own_group);
    double room = G_MAXDOUBLE;
    for (char *slash = group; slash != NULL;) {
        g_autofree char *folder = g_build_filename(root, controller->mount, group, NULL);
        double limit = number_in(folder, controller->limit, "", no_limit);
        if (limit < no_limit) {
            double cache = number_in(folder, "memory.stat", controller->inactive_cache, 0) +
                           number_in(folder, "memory.stat", controller->active_cache, 0);
            double used = number_in(folder, controller->usage, "", 0) - cache;
            room = MIN(room, MAX(limit - used, 0));
        }
        slash = strrchr(group, '/');
        if (slash != NULL)
            *slash = '\0';
    }
    return room;
}

double ts_host_free_address_bytes(const char *root)
{
    static const struct {
        int resource;
        const char *usage;
    } limits[] = {{RLIMIT_AS, "VmSize:"}, {RLIMIT_DATA, "VmData:"}};
    const double kib = 1024;
    double room = G_MAXDOUBLE;
    for (gsize i = 0; i < G_N_ELEMENTS(limits); i++) {
        struct rlimit limit;
        if (getrlimit(limits[i].resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
            room = MIN(room, limit.rlim_cur - kib * number_in(root, "proc/self/status", limits[i].usage, 0));
    }
    return MAX(room, 0);
}

double ts_host_free_bytes(const char *root)
{
    const double kib = 1024;
    double room = kib * number_in(root, "proc/meminfo", "MemAvailable:", G_MAXDOUBLE / kib);

    g_autofree char *path = g_build_filename(root, "proc/self/cgroup", NULL), *text = NULL;
    g_auto(GStrv) lines = g_strsplit(g_file_get_contents(path, &text, NULL, NULL) ? text : "", "\n", -1);
    for (char **line = lines; *line != NULL; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, ":", 3); /* a number, the controllers, the group */
        if (g_strv_length(fields) == 3 && fields[1][0] == '\0')
            room = MIN(room, room_in_groups(root, &version2, fields[2]));
        else if (g_strv_length(fields) == 3 && strstr(fields[1], "memory") != NULL)
            room = MIN(room, room_in_groups(root, &version1, fields[2]));
    }
    return MIN(room, ts_host_free_address_bytes(root));
}

gboolean ts_host_can_hold(double bytes, const char *what, GError **error)
{
    const double worth_asking_bytes = 16e6;
    double free_bytes = bytes < worth_asking_bytes ? bytes : ts_host_free_bytes("/");
    if (bytes <= free_bytes)
        return TRUE;
    g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                "%s needs %s of this computer's memory, and %s is free; --shape times a job without its data",
                what, ts_text_bytes(bytes).text, ts_text_bytes(free_bytes).text);
    return FALSE;
}
