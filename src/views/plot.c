/* Runs gnuplot on a script, and quotes users' text so that it stays text there. */
#include "views/plot.h"

#include <math.h>
#include <string.h>

#include "base/process.h"
#include "base/text.h"
#include "io/output.h"

typedef struct {
    const char *extension, *terminal;
    double units_per_in;
} Format;

/* The scales make text and lines the same size on the page in all three. */
static const Format formats[] = {
    {".svg", "svg dynamic font 'Helvetica,Arial,sans-serif,13'", 100},
    {".png", "pngcairo font 'Helvetica,10' fontscale 2 linewidth 2 pointscale 2", 200},
    {".pdf", "pdfcairo font 'Helvetica,10' fontscale 0.7 linewidth 0.75 pointscale 0.65", 1},
};

static const char style[] = "set encoding utf8\n"
                            "set border 3 linecolor rgb '#444444'\n"
                            "set tics nomirror out scale 0.6, 0.3\n"
                            "set format '%g'\n"
                            "set style line 100 linecolor rgb '#e2e2e2' linewidth 1 dashtype solid\n"
                            "set grid back linestyle 100\n"
                            "set key Left reverse samplen 2.5 spacing 1.1\n";

const char *ts_plot_colour(guint index)
{
    static const char *const colours[TS_PLOT_COLOURS] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                                         "#e69f00", "#56b4e9", "#333333", "#d9c919"};
    return colours[index % TS_PLOT_COLOURS];
}

int ts_plot_point(guint index)
{
    static const int points[] = {7, 5, 9, 13, 11};
    return points[index % G_N_ELEMENTS(points)];
}

/* Backticks run commands and @ expands macros before a string is read, so they are written in octal. No such
 * escape may begin with a zero: gnuplot 5.4 then reads four digits, and 6.0.5 three. */
char *ts_plot_quote(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *quoted = g_string_new("\"");
    for (const char *c = valid; *c != '\0'; c++) {
        if (g_ascii_iscntrl(*c))
            g_string_append_c(quoted, ' ');
        else if (*c == '`' || *c == '@' || *c == '\\')
            g_string_append_printf(quoted, "\\%03o", *c);
        else if (*c == '"')
            g_string_append(quoted, "\\\"");
        else
            g_string_append_c(quoted, *c);
    }
    return g_string_free(g_string_append_c(quoted, '"'), FALSE);
}

void ts_plot_set_text(GString *script, const char *what, const char *text)
{
    g_autofree char *quoted = ts_plot_quote(text);
    g_string_append_printf(script, "set %s %s\n", what, quoted);
}

/* gnuplot reads the label as a format. */
void ts_plot_add_tic(GString *tics, const char *text, double position)
{
    g_autoptr(GString) format = g_string_new(text);
    g_string_replace(format, "%", "%%", 0);
    g_autofree char *label = ts_plot_quote(format->str);
    g_string_append_printf(tics, "%s%s %s", tics->len > 0 ? ", " : "", label,
                           ts_text_number(position, 15).text);
}

void ts_plot_add_row(GString *block, int count, const double *numbers)
{
    for (int i = 0; i < count; i++)
        g_string_append_printf(block, "%s%c", isnan(numbers[i]) ? "NaN" : ts_text_number(numbers[i], 15).text,
                               i + 1 < count ? ' ' : '\n');
}

static const Format *format_of(const char *path, GError **error)
{
    const char *extension = strrchr(path, '.');
    for (gsize i = 0; extension != NULL && i < G_N_ELEMENTS(formats); i++)
        if (g_ascii_strcasecmp(extension, formats[i].extension) == 0)
            return &formats[i];
    g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "cannot draw %s: end its name in .svg, .png or .pdf", path);
    return NULL;
}

gboolean ts_plot_available(GError **error)
{
    g_autofree char *program = g_find_program_in_path("gnuplot");
    if (program == NULL)
        g_set_error_literal(error, TS_ERROR, TS_ERROR_INPUT,
                            "plots need gnuplot, which is not on the PATH; install it (Debian: gnuplot-nox)");
    return program != NULL;
}

gboolean ts_plot_check(const char *path, GError **error)
{
    return format_of(path, error) != NULL && ts_plot_available(error) && ts_output_check(path, error);
}

static char *whole_script(const Format *format, const char *script, double width_in, double height_in)
{
    GString *whole = g_string_new(NULL);
    g_string_printf(whole, "set terminal %s noenhanced background '#ffffff' size %s, %s\n%s",
                    format->terminal, ts_text_number(width_in * format->units_per_in, 6).text,
                    ts_text_number(height_in * format->units_per_in, 6).text, style);
    for (guint i = 0; i < 5 * TS_PLOT_COLOURS; i++)
        g_string_append_printf(whole, "set linetype %u linecolor rgb '%s' linewidth 1.6 pointtype %d\n",
                               i + 1, ts_plot_colour(i), ts_plot_point(i));
    g_string_append_printf(whole, "set linetype cycle %d\n%s\n", 5 * TS_PLOT_COLOURS, script);
    return g_string_free(whole, FALSE);
}

gboolean ts_plot_write(const char *path, const char *script, double width_in, double height_in,
                       GError **error)
{
    /* Read as a file, a script stops at its first fault. The user's ~/.gnuplot is left out. */
    static const char *const command[] = {"gnuplot", "--default-settings", "/dev/stdin", NULL};
    const Format *format = format_of(path, error);
    if (format == NULL || !ts_plot_available(error))
        return FALSE;
    g_autofree char *whole = whole_script(format, script, width_in, height_in);
    TsProcess gnuplot;
    if (!ts_process_start(&gnuplot, command, whole, error))
        return FALSE;
    g_autoptr(TsExit) exit = ts_process_finish(&gnuplot);
    if (exit->status == 0 && exit->output->len > 0)
        return ts_file_replace(path, exit->output->str, exit->output->len, error);

    const char *said = g_strstrip(exit->errors->str), *last_line = strrchr(said, '\n');
    g_set_error(error, TS_ERROR, TS_ERROR_FAILED, "gnuplot could not draw %s: %s", path,
                last_line ? last_line + 1
                : *said   ? said
                          : "it wrote nothing");
    return FALSE;
}
