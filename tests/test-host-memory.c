/* The free memory of a host, from made-up copies of the kernel's files. */
#include "base/host-memory.h"
#include "files.h"

/* `files` is paths and their texts, and ends with NULL. */
static double free_bytes_with(const char *const *files)
{
    for (const char *const *file = files; *file != NULL; file += 2) {
        g_autofree char *folder = g_path_get_dirname(file[0]);
        assert_int_equal(g_mkdir_with_parents(folder, 0700), 0);
        put_file(file[0], file[1], -1);
    }
    double bytes = ts_host_free_bytes(".");
    for (const char *const *file = files; *file != NULL; file += 2) {
        g_autofree char *path = g_strdup(file[0]);
        while (g_remove(path) == 0 && strchr(path, '/') != NULL)
            *strrchr(path, '/') = '\0';
    }
    return bytes;
}

#define MEMINFO "proc/meminfo", "MemTotal: 9000 kB\nMemAvailable:    8000 kB\n"

static void with_no_limit_the_kernel_decides(G_GNUC_UNUSED void **state)
{
    const char *files[] = {MEMINFO, "proc/self/cgroup", "0::/a\n", "sys/fs/cgroup/a/memory.max", "max\n",
                           NULL};
    assert_close(free_bytes_with(files), 8000 * 1024, 0);
}

/* Slurm limits the job's group, and runs each task in one below it. */
static void a_limit_above_the_own_group_counts(G_GNUC_UNUSED void **state)
{
    /* clang-format off */
    const char *files[] = {
        MEMINFO,
        "proc/self/cgroup", "0::/job_7/step_0\n",
        "sys/fs/cgroup/job_7/step_0/memory.max", "max\n",
        "sys/fs/cgroup/job_7/memory.max", "5000\n",
        "sys/fs/cgroup/job_7/memory.current", "3000\n",
        "sys/fs/cgroup/job_7/memory.stat", "anon 2700\ninactive_file 200\nactive_file 100\n",
        NULL,
    };
    /* clang-format on */
    assert_close(free_bytes_with(files), 5000 - 2700, 0);
}

static void version_1_counts_too(G_GNUC_UNUSED void **state)
{
    /* clang-format off */
    const char *files[] = {
        MEMINFO,
        "proc/self/cgroup", "5:cpu:/\n4:memory:/slurm/job_7\n0::/\n",
        "sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n",
        "sys/fs/cgroup/memory/slurm/job_7/memory.limit_in_bytes", "5000\n",
        "sys/fs/cgroup/memory/slurm/job_7/memory.usage_in_bytes", "1000\n",
        NULL,
    };
    /* clang-format on */
    assert_close(free_bytes_with(files), 4000, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_no_limit_the_kernel_decides),
        cmocka_unit_test(a_limit_above_the_own_group_counts),
        cmocka_unit_test(version_1_counts_too),
    };
    return run_in_scratch_folder(tests);
}
