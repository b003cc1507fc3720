#include <libxml/parser.h>

#include "files.h"
#include "views/plot.h"

static char *contents_of(const char *path)
{
    char *bytes = NULL;
    assert_true(g_file_get_contents(path, &bytes, NULL, NULL));
    return bytes;
}

static void the_extension_chooses_the_format(void **state G_GNUC_UNUSED)
{
    static const char *const cases[][2] = {{"a.svg", "<?xml"}, {"a.PNG", "\x89PNG"}, {"a.pdf", "%PDF"}};
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_true(ts_plot_write(cases[i][0], "plot x", 4, 3, NULL));
        g_autofree char *bytes = contents_of(cases[i][0]);
        assert_true(g_str_has_prefix(bytes, cases[i][1]));
    }
    g_autoptr(GError) error = NULL;
    assert_false(ts_plot_check("a.jpg", &error));
    assert_error(error, TS_ERROR_INPUT, ".svg, .png or .pdf");
}

static guint times_shown(const char *svg, const char *name)
{
    xmlDoc *document = xmlReadFile(svg, NULL, XML_PARSE_NONET);
    assert_non_null(document);
    xmlChar *text = xmlNodeGetContent(xmlDocGetRootElement(document));
    g_auto(GStrv) between = g_strsplit((const char *)text, name, -1);
    xmlFree(text);
    xmlFreeDoc(document);
    return g_strv_length(between) - 1;
}

static void any_name_stays_text(void **state G_GNUC_UNUSED)
{
    static const char *const names[] = {
        "<b>&\"x", "`touch ran`",           "a_b^c@d{e}~f", "it's \\n 5%s #1;",
        "é 图",    "\"1 `2 @3 \\4 (5) 6.7", "ends in \\",   "\\\"; system \"touch ran"};
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *text = ts_plot_quote(names[i]);
        g_autoptr(GString) tic = g_string_new(NULL);
        ts_plot_add_tic(tic, names[i], 1);
        g_autofree char *script =
            g_strdup_printf("set title %s\nset xtics (%s)\nplot x title %s", text, tic->str, text);
        assert_true(ts_plot_write("names.svg", script, 4, 3, NULL));
        assert_true(times_shown("names.svg", names[i]) >= 3);
    }
    assert_false(g_file_test("ran", G_FILE_TEST_EXISTS));
}

static void a_fault_leaves_the_old_file(void **state G_GNUC_UNUSED)
{
    g_autoptr(GError) error = NULL;
    assert_false(ts_plot_write(put_file("old.svg", "old", -1), "plot x\nplot nothing(x)", 4, 3, &error));
    assert_error(error, TS_ERROR_FAILED, "undefined function");
    g_autofree char *bytes = contents_of("old.svg");
    assert_string_equal(bytes, "old");
}

static void a_missing_gnuplot_is_named(void **state G_GNUC_UNUSED)
{
    g_autofree char *path = g_strdup(g_getenv("PATH"));
    g_autoptr(GError) error = NULL;
    g_setenv("PATH", ".", TRUE);
    gboolean passed = ts_plot_check("a.svg", &error);
    g_setenv("PATH", path, TRUE);
    assert_false(passed);
    assert_error(error, TS_ERROR_INPUT, "gnuplot-nox");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_extension_chooses_the_format),
        cmocka_unit_test(any_name_stays_text),
        cmocka_unit_test(a_fault_leaves_the_old_file),
        cmocka_unit_test(a_missing_gnuplot_is_named),
    };
    return run_in_scratch_folder(tests);
}
