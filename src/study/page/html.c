/* The style of the pages, and the escaping of what goes into them. */
#include "study/page/html.h"

#include <math.h>

#define MOST_NARROW_COLUMNS 5

static const char style[] =
    "* { box-sizing: border-box }\n"
    "body { font: 16px/1.5 system-ui, sans-serif; color: #1c1c1c; background: #fff; max-width: 60rem;\n"
    "  margin: 1.5rem auto; padding: 0 0.75rem; overflow-wrap: break-word }\n"
    "h1 { line-height: 1.2 } h2, h3 { line-height: 1.25; break-after: avoid } a { color: #0060a0 }\n"
    "h2 { margin-top: 3rem; border-top: 2px solid #1c1c1c; padding-top: 0.8rem } h3 { margin-top: 2.5rem }\n"
    "p, dl, li, figcaption { max-width: 48rem }\n"
    ".source { border-left: 3px solid #bbb; padding-left: 0.8rem }\n"
    "dl { display: grid; grid-template-columns: 9rem 1fr; gap: 0.2rem 1rem }\n"
    "dt { font-weight: 600 } dd { margin: 0 } nav ul { margin: 0.3rem 0; padding-left: 1.2rem }\n"
    "figure { margin: 1rem 0 } img { display: block; width: 100%; max-width: 700px }\n"
    "figcaption, .files, details { color: #444; font-size: 0.9rem } summary { cursor: pointer }\n"
    "pre { white-space: pre-wrap; margin: 0.3rem 0 0.6rem } code, pre { font-size: 0.9rem; overflow-wrap: "
    "anywhere }\n"
    ".key { display: flex; flex-wrap: wrap; gap: 0.2rem 1.1rem; list-style: none; padding: 0; margin: 0.3rem "
    "0 }\n"
    ".key i { display: inline-block; width: 1.3em; height: 1.3em; vertical-align: -0.3em;\n"
    "  border: 1px solid #777; print-color-adjust: exact } .key i + i { border-radius: 50%; margin: 0 0.2em "
    "}\n"
    "table { border-collapse: collapse; font-variant-numeric: tabular-nums; font-size: 0.9rem; margin: 1rem "
    "0 }\n"
    "th, td { padding: 0.25rem 0.4rem; border-bottom: 1px solid #ddd; text-align: right }\n"
    "th:first-child, td:first-child { text-align: left; padding-left: 0 } td + td { white-space: nowrap }\n"
    "td.words { white-space: normal } thead th { vertical-align: bottom }\n"
    ".opening, figure, tr, dl { break-inside: avoid }\n"
    "@media screen and (max-width: 700px) {\n"
    "  table { font-size: 0.85rem } th, td { padding: 0.25rem 0.2rem } td:first-child { overflow-wrap: "
    "anywhere }\n"
    "  h1 { font-size: 1.6rem } dl { display: block } dd { margin-bottom: 0.4rem }\n"
    "  .wide, .wide tbody, .wide tr { display: block } .wide thead { display: none }\n"
    "  .wide tr { border-bottom: 1px solid #bbb; padding: 0.4rem 0 }\n"
    "  .wide td { display: flex; justify-content: space-between; gap: 1rem; border: 0; padding: 0 }\n"
    "  .wide td:first-child { font-weight: 600 }\n"
    "  .wide td + td::before { content: attr(data-heading); color: #444; text-align: left } }\n"
    "@media print {\n"
    "  body { font-size: 10.5pt; margin: 0; max-width: none } table, figcaption, .files, code { font-size: "
    "9pt }\n"
    "  .wide { font-size: 7.5pt } img { max-width: 14.5cm } nav, .downloads, details:not([open]) { display: "
    "none } }\n";

GString *ts_html_begin(const char *title)
{
    GString *page = g_string_new(NULL);
    ts_html_add(page,
                "<!DOCTYPE html>\n<html lang='en'>\n<meta charset='utf-8'>\n"
                "<meta name='viewport' content='width=device-width, initial-scale=1'>\n<title>%s</title>\n",
                title);
    g_string_append_printf(page, "<style>\n%s</style>\n", style);
    ts_html_add(page, "<h1>%s</h1>\n", title);
    return page;
}

void ts_html_add(GString *page, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *html = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_string_append(page, html);
}

char *ts_html_link(const char *path)
{
    return g_uri_escape_string(path, "/", FALSE);
}

/* ---- Tables ---- */

TsHtmlTable ts_html_table_begin(GString *page, const char *const *headings)
{
    gboolean is_wide = g_strv_length((GStrv)headings) > MOST_NARROW_COLUMNS;
    ts_html_add(page, "<table class='%s'>\n<thead><tr>", is_wide ? "wide" : "narrow");
    for (const char *const *heading = headings; *heading != NULL; heading++)
        ts_html_add(page, "<th>%s", *heading);
    ts_html_add(page, "<tbody>");
    return (TsHtmlTable){.page = page, .headings = headings};
}

/* A short cell, such as a number and its unit, stays on one line. */
static void begin_cell(TsHtmlTable *table, const char *text)
{
    const glong most_letters = 14;
    if (table->column == 0)
        ts_html_add(table->page, "\n<tr>");
    ts_html_add(table->page, "<td data-heading='%s'", table->headings[table->column]);
    g_string_append(table->page, g_utf8_strlen(text, -1) > most_letters ? " class='words'>" : ">");
    table->column++;
    if (table->headings[table->column] == NULL)
        table->column = 0;
}

void ts_html_cell(TsHtmlTable *table, const char *text)
{
    begin_cell(table, text);
    ts_html_add(table->page, "%s", text);
}

void ts_html_link_cell(TsHtmlTable *table, const char *text, const char *id)
{
    begin_cell(table, text);
    ts_html_add(table->page, "<a href='#%s'>%s</a>", id, text);
}

void ts_html_table_end(TsHtmlTable *table)
{
    ts_html_add(table->page, "\n</table>\n");
}

/* ---- Numbers ---- */

static TsText percent(double share, const char *format)
{
    TsText text = {"-"};
    if (!isnan(share)) {
        g_ascii_formatd(text.text, sizeof text.text, format, 100 * share);
        g_strlcat(text.text, "%", sizeof text.text);
    }
    return text;
}

TsText ts_html_percent(double share)
{
    return percent(share, fabs(share) < 1 ? "%.1f" : "%.0f");
}

TsText ts_html_signed_percent(double share)
{
    return percent(share, fabs(share) < 1 ? "%+.1f" : "%+.0f");
}
