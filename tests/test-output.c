/* Files are replaced whole or not at all. */
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "files.h"
#include "io/output.h"

static void assert_content(const char *path, const char *expected)
{
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    assert_string_equal(text, expected);
}

static int count_files(void)
{
    g_autoptr(GDir) folder = g_dir_open(".", 0, NULL);
    int count = 0;
    while (g_dir_read_name(folder) != NULL)
        count++;
    return count;
}

static void a_check_leaves_nothing_behind(G_GNUC_UNUSED void **state)
{
    put_text("old");
    int files = count_files();
    assert_true(ts_output_check("new", NULL));
    assert_true(ts_output_check("data", NULL));
    assert_true(ts_output_check("/dev/stdout", NULL));
    assert_int_equal(count_files(), files);
    assert_content("data", "old");

    assert_int_equal(symlink("loop", "loop"), 0);
    g_autofree char *long_name = g_strnfill(300, 'x');
    const char *unwritable[] = {"absent/new", "absent/", ".", "data/new", "", "loop", long_name};
    for (gsize i = 0; i < G_N_ELEMENTS(unwritable); i++) {
        g_autoptr(GError) error = NULL;
        assert_false(ts_output_check(unwritable[i], &error));
        assert_error(error, TS_ERROR_INPUT, "cannot write");
    }
}

static void replacing_keeps_links_and_modes(G_GNUC_UNUSED void **state)
{
    struct stat status;
    assert_int_equal(chmod(put_text("old"), 0600), 0);
    assert_int_equal(symlink("data", "link") | symlink("made", "dangling"), 0);
    int files = count_files();
    assert_true(ts_file_replace("link", "new", 3, NULL));
    assert_true(ts_file_replace("dangling", "first", 5, NULL));
    assert_content("data", "new");
    assert_content("made", "first");
    assert_int_equal(stat("data", &status), 0);
    assert_int_equal(status.st_mode & 0777, 0600);
    assert_int_equal(count_files(), files + 1);
}

static void a_kill_leaves_the_old_file(G_GNUC_UNUSED void **state)
{
    static const char megabyte[1 << 20];
    put_text("old");
    int files = count_files(), status = 0;
    pid_t child = fork();
    if (child == 0) {
        ts_output_write(ts_output_open("data", NULL), megabyte, sizeof megabyte);
        raise(SIGKILL);
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(WTERMSIG(status), SIGKILL);
    assert_content("data", "old");
    assert_int_equal(count_files(), files);
}

static void a_full_disk_leaves_the_old_file(G_GNUC_UNUSED void **state)
{
    g_autoptr(GError) error = NULL;
    struct rlimit usual;
    put_text("old");
    int files = count_files();
    signal(SIGXFSZ, SIG_IGN);
    getrlimit(RLIMIT_FSIZE, &usual);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, usual.rlim_max});
    ts_file_replace("data", "too long", 8, &error);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_error(error, TS_ERROR_FAILED, "make room");
    assert_content("data", "old");
    assert_int_equal(count_files(), files);
}

static void a_fifo_takes_the_bytes_and_stays(G_GNUC_UNUSED void **state)
{
    char received[8] = "";
    assert_int_equal(mkfifo("fifo", 0600), 0);
    assert_true(ts_output_check("fifo", NULL));
    int reader = open("fifo", O_RDONLY | O_NONBLOCK);
    assert_true(ts_file_replace("fifo", "bytes", 5, NULL));
    assert_int_equal(read(reader, received, sizeof received), 5);
    assert_string_equal(received, "bytes");
    assert_false(g_file_test("fifo", G_FILE_TEST_IS_REGULAR));
    close(reader);
}

static void a_file_that_the_shell_opened_is_added_to(G_GNUC_UNUSED void **state)
{
    int fd = open(put_text("old,"), O_WRONLY | O_APPEND);
    g_autofree char *path = g_strdup_printf("/dev/fd/%d", fd);
    assert_true(ts_file_replace(path, "new", 3, NULL));
    assert_content("data", "old,new");
    close(fd);
}

static void assert_clash(TsFileUse first, const char *output, const char *text)
{
    g_autoptr(GError) error = NULL;
    const TsFileUse uses[] = {first, {.what = "--labels", .path = output, .written = TRUE}};
    assert_int_equal(ts_outputs_check_distinct(uses, G_N_ELEMENTS(uses), &error), text == NULL);
    if (text != NULL)
        assert_error(error, TS_ERROR_INPUT, text);
}

static void an_output_is_no_input_and_no_other_output(G_GNUC_UNUSED void **state)
{
    const TsFileUse input = {.what = "the data", .path = put_text("old")};
    assert_int_equal(symlink("data", "soft") | link("data", "hard") | symlink(".", "here"), 0);
    const char *aliases[] = {"data", "./data", "soft", "hard", "here/data", "unmade/../data"};
    for (gsize i = 0; i < G_N_ELEMENTS(aliases); i++)
        assert_clash(input, aliases[i], "would overwrite the data (data)");
    assert_clash(input, "other", NULL);

    const TsFileUse output = {.what = "--trace", .path = "future", .written = TRUE};
    assert_int_equal(symlink("future", "ahead"), 0);
    assert_clash(output, "ahead", "the same place");
    assert_clash(output, "here/future", "the same place");
    assert_clash((TsFileUse){.what = "--json", .path = "-", .written = TRUE}, "/dev/stdout",
                 "the same place");
    assert_clash((TsFileUse){.what = "--trace", .path = "/dev/null", .written = TRUE}, "/dev/null", NULL);
}

static void csv_has_no_header_and_no_idle_digits(G_GNUC_UNUSED void **state)
{
    assert_true(
        ts_matrix_write("data", &(TsArray){(double[]){0.1, -2, 99, 1e300, 0, 99}, TS_F64, 2, 2, 3}, NULL));
    assert_content("data", "0.1,-2\n1e+300,0\n");
    assert_true(ts_matrix_write("data", &(TsArray){(gint32[]){0, G_MAXINT32}, TS_I32, 2, 1, 1}, NULL));
    assert_content("data", "0\n2147483647\n");
}

static void formulas_stay_text(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][2] = {
        {"plain", "plain"}, {"", ""},          {"a,\"b\"", "\"a,\"\"b\"\"\""}, {"=1+1", "\"'=1+1\""},
        {"+x", "\"'+x\""},  {"-x", "\"'-x\""}, {"\t@x", "\"'\t@x\""},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *cell = ts_csv_quote(cases[i][0]);
        assert_string_equal(cell, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_check_leaves_nothing_behind),
        cmocka_unit_test(replacing_keeps_links_and_modes),
        cmocka_unit_test(a_kill_leaves_the_old_file),
        cmocka_unit_test(a_full_disk_leaves_the_old_file),
        cmocka_unit_test(a_fifo_takes_the_bytes_and_stays),
        cmocka_unit_test(a_file_that_the_shell_opened_is_added_to),
        cmocka_unit_test(an_output_is_no_input_and_no_other_output),
        cmocka_unit_test(csv_has_no_header_and_no_idle_digits),
        cmocka_unit_test(formulas_stay_text),
    };
    return run_in_scratch_folder(tests);
}
