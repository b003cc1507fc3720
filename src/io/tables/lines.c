/* Cuts a source into numbered lines, and words the faults that are found in one. */
#include "io/tables/lines.h"

#include <string.h>

#include "base/text.h"
#include "io/dataset.h"

/* How far the search for a line's end has come. It resumes when the window has widened. */
typedef struct {
    gboolean heeds_quotes;
    gsize length;
    gboolean quoted;
    gint64 quoted_line_ends;
} Scan;

/* A spreadsheet writes a failed formula as #N/A or #DIV/0!, which is a cell; so are the headings "% fat" and
 * "#". */
static gboolean is_comment(const char *text)
{
    static const char *const failures[] = {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?"};
    while (*text == ' ' || *text == '\t')
        text++;
    if (*text == '%')
        return strchr("\r\n", text[strcspn(text, ",;|\t\r\n")]) != NULL;
    if (*text != '#' ||
        (text[1] != '\0' && strchr(",;|", text[1]) != NULL && (g_ascii_isalpha(text[2]) || text[2] == '"')))
        return FALSE;
    for (gsize i = 0; i < G_N_ELEMENTS(failures); i++)
        if (g_str_has_prefix(text, failures[i]))
            return FALSE;
    return TRUE;
}

/* Whether the scan reached a line end or a NUL byte, with the byte after it in the window. */
static gboolean scan_to_end(const TsSource *source, Scan *scan)
{
    const char *text = source->next;
    const char *stops = scan->heeds_quotes && !is_comment(text) ? "\r\n\"" : "\r\n";
    for (;; scan->length++) {
        scan->length += strcspn(text + scan->length, stops);
        const char *at = text + scan->length;
        if (scan->length + 1 >= source->available && !source->ended)
            return FALSE;
        if (*at == '\0' || (*at != '"' && !scan->quoted))
            return TRUE;
        if (*at != '"')
            scan->quoted_line_ends += at[0] == '\n' || at[1] != '\n';
        else if (!scan->quoted) /* only a cell's start opens a quote: 5" is inches */
            scan->quoted = at == text || strchr(",;|\t ", at[-1]) != NULL;
        else if (at[1] == '"')
            scan->length++;
        else
            scan->quoted = FALSE;
    }
}

static gboolean find_end(TsSource *source, gint64 number, Scan *scan, GError **error)
{
    while (!scan_to_end(source, scan) && scan->length <= TS_MAX_LINE_BYTES)
        if (!ts_source_fill(source, source->available + 1, error))
            return FALSE;
    if (scan->length < source->available && source->next[scan->length] == '\0')
        return ts_source_fail(source, error,
                              "line %" G_GINT64_FORMAT " holds a NUL byte, so this is not text; "
                              "the formats are " TS_FORMAT_NAMES ", and --format names one",
                              number);
    if (scan->quoted)
        return ts_source_fail(source, error,
                              "line %" G_GINT64_FORMAT " opens a quote that is never closed; "
                              "close it or remove it",
                              number);
    if (scan->length > TS_MAX_LINE_BYTES)
        return ts_source_fail(source, error,
                              "line %" G_GINT64_FORMAT " is longer than the limit of %s bytes; "
                              "save such wide data as .npy",
                              number, ts_text_count(TS_MAX_LINE_BYTES).text);
    return TRUE;
}

gboolean ts_lines_next(TsLines *lines, TsLine *line, GError **error)
{
    TsSource *source = lines->source;
    if (lines->head != NULL && lines->replayed < lines->head->len) {
        *line = g_array_index(lines->head, TsLine, lines->replayed++);
        return TRUE;
    }
    for (;;) {
        Scan scan = {.heeds_quotes = lines->syntax != TS_LINES_PLAIN};
        *line = (TsLine){.number = lines->passed + 1};
        if (!find_end(source, line->number, &scan, error))
            return FALSE;
        if (source->available == 0)
            return TRUE;
        char *text = source->next, *end = text + scan.length;
        ts_source_skip(source, scan.length + (end[0] != '\0') + (end[0] == '\r' && end[1] == '\n'));
        *end = '\0';
        lines->passed += 1 + scan.quoted_line_ends;
        if ((guchar)*text <= ' ' && text[strspn(text, " \t\x1a")] == '\0') /* Ctrl-Z ends files from DOS */
            continue;
        if (lines->rewrite != NULL)
            lines->rewrite(text);
        line->is_comment = lines->syntax != TS_LINES_PLAIN && is_comment(text);
        if (!line->is_comment || lines->syntax == TS_LINES_CSV_AND_COMMENTS) {
            line->text = text;
            return TRUE;
        }
    }
}

gboolean ts_lines_look_ahead(TsLines *lines, GError **error)
{
    const gsize least_lines = 4, most_bytes = 1 << 19;
    lines->head = g_array_new(FALSE, FALSE, sizeof(TsLine));
    for (gsize count = 0, bytes = 0;
         count < least_lines || (count < TS_MAX_HEAD_LINES && bytes < most_bytes);) {
        TsLine line;
        lines->replayed = lines->head->len;
        if (!ts_lines_next(lines, &line, error))
            return FALSE;
        if (line.text == NULL)
            break;
        if (strlen(line.text) == strlen("sep=;") && g_str_has_prefix(line.text, "sep=")) /* for Excel */
            continue;
        if (!line.is_comment) {
            count++;
            bytes += strlen(line.text);
        }
        line.text = g_strdup(line.text);
        g_array_append_val(lines->head, line);
    }
    lines->replayed = 0;
    return TRUE;
}

void ts_lines_clear(TsLines *lines)
{
    for (guint i = 0; lines->head != NULL && i < lines->head->len; i++)
        g_free(g_array_index(lines->head, TsLine, i).text);
    g_clear_pointer(&lines->head, g_array_unref);
}

gboolean ts_lines_next_content(TsLines *lines, const char *comment_signs, TsLine *line, GError **error)
{
    while (ts_lines_next(lines, line, error)) {
        if (line->text == NULL)
            return TRUE;
        line->text += strspn(line->text, " \t");
        if (strchr(comment_signs, line->text[0]) == NULL)
            return TRUE;
    }
    return FALSE;
}

gboolean ts_line_fail(const TsSource *source, const TsLine *line, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return ts_source_fail(source, error, "line %" G_GINT64_FORMAT ": %s", line->number, text);
}
