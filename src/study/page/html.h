/* HTML in which every piece of text stays text, for a screen of any width and for paper. */
#pragma once

#include "base/text.h"

/* A page up to and including its heading. */
GString *ts_html_begin(const char *title);

/* Appends markup. Every argument is escaped. */
void ts_html_add(GString *page, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* A relative path as a link. */
char *ts_html_link(const char *path);

/* A table, written row by row. Its first column names the row. */
typedef struct {
    GString *page;
    const char *const *headings; /* ends with NULL */
    guint column;
} TsHtmlTable;

/* On a phone, a table of over five columns shows each row as a list. */
TsHtmlTable ts_html_table_begin(GString *page, const char *const *headings);
void ts_html_cell(TsHtmlTable *table, const char *text);
/* A cell that leads to the element of the page with this `id`. */
void ts_html_link_cell(TsHtmlTable *table, const char *text, const char *id);
void ts_html_table_end(TsHtmlTable *table);

/* 0.031 is "3.1%", or with its sign "+3.1%". NaN is "-". */
TsText ts_html_percent(double share);
TsText ts_html_signed_percent(double share);
