/* Splits a line at its delimiter, minding quotes and comments, and reads each cell as a number in the
 * file's own spelling, a gap or text. */
#include "io/tables/cells.h"

#include <math.h>
#include <string.h>

#include "io/dataset.h"

/* ---- Splitting ---- */

void ts_cells_clear(TsCells *cells)
{
    g_free(cells->at);
    *cells = (TsCells){0};
}

static inline gboolean is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static inline const char *skip_padding(const char *at, char delimiter)
{
    while (*at == ' ' || (*at == '\t' && delimiter != '\t'))
        at++;
    return at;
}

/* The spaces keep "Flat #5" and "Order #" as cells. */
static inline gboolean begins_comment(const char *at, const char *line)
{
    return at[0] == '#' && at > line && is_blank(at[-1]) && at[1] == ' ';
}

static inline gboolean ends_cell(const char *at, const char *line, char delimiter)
{
    return *at == delimiter || *at == '\0' || (*at == '\t' && delimiter == ' ') || begins_comment(at, line);
}

static const char *closing_quote(const char *opening)
{
    const char *at = strchr(opening + 1, '"');
    while (at != NULL && at[1] == '"')
        at = strchr(at + 2, '"');
    return at;
}

static inline TsCell trimmed(const char *start, const char *end)
{
    while (start < end && is_blank(end[-1]))
        end--;
    while (start < end && is_blank(*start))
        start++;
    return (TsCell){start, end - start};
}

/* Takes the cell at `start`, and returns where it ends. */
static inline const char *take_cell(TsCell *cell, const char *start, const char *line, char delimiter)
{
    const char *closing = *start == '"' ? closing_quote(start) : NULL;
    const char *end = closing ? closing : start;
    /* Above the # sign, only the delimiter ends a cell. */
    while (((guchar)*end > '#' && *end != delimiter) || !ends_cell(end, line, delimiter))
        end++;
    *cell = trimmed(start, end);
    if (closing == cell->text + cell->length - 1)
        *cell = trimmed(start + 1, closing);
    return end;
}

/* Nearly every cell: it has nothing to trim, and the delimiter follows. Returns the count with them. */
static inline gint64 take_plain_cells(const TsCells *cells, gint64 count, const char **at, char delimiter)
{
    TsCell *to = cells->at;
    const char *start = *at;
    for (gint64 most = MIN(cells->capacity, TS_MAX_COLUMNS); count < most; count++) {
        const char *end = start;
        while ((guchar)*end > '#' && *end != delimiter)
            end++;
        if (*end != delimiter || end == start)
            break;
        to[count] = (TsCell){start, end - start};
        start = end + 1;
    }
    *at = start;
    return count;
}

void ts_cells_split(TsCells *cells, const char *line, char delimiter)
{
    gint64 count = 0, filled = 0;
    for (const char *at = line; count <= TS_MAX_COLUMNS; at++) {
        gint64 with_plain = take_plain_cells(cells, count, &at, delimiter);
        if (with_plain > count)
            filled = count = with_plain;
        at = skip_padding(at, delimiter);
        if (delimiter == ' ' && ends_cell(at, line, delimiter))
            break;
        if (count == cells->capacity) {
            cells->capacity = 2 * count + 16;
            cells->at = g_renew(TsCell, cells->at, cells->capacity);
        }
        at = take_cell(&cells->at[count], at, line, delimiter);
        if (cells->at[count++].length > 0)
            filled = count;
        if (*at == '\0' || *at == '#')
            break;
    }
    cells->count = count;
    cells->filled = filled;
}

/* ---- Numbers ---- */

static inline gboolean is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline const char *take_digits(const char *at, const char *end, guint64 *number)
{
    for (; at < end && is_digit(*at); at++)
        *number = *number * 10 + (*at - '0');
    return at;
}

/* Nearly every cell: a few digits, with no exponent. Both the digits and the power of ten are exact as
 * doubles, so one division rounds correctly (Clinger, PLDI 1990). */
static inline gboolean parse_short(TsCell cell, char mark, double *value)
{
    static const double tens[] = {1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                  1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    const char *end = cell.text + cell.length, *start = cell.text + (*cell.text == '-');
    guint64 digits = 0;
    const char *at = take_digits(start, end, &digits);
    if (at == start || end - start >= (gssize)G_N_ELEMENTS(tens))
        return FALSE;
    double size = (double)(gint64)digits;
    if (at < end) {
        if (*at != mark || at + 1 == end || take_digits(at + 1, end, &digits) != end)
            return FALSE;
        size = (double)(gint64)digits / tens[end - at - 1];
    }
    *value = start == cell.text ? size : -size;
    return TRUE;
}

/* Steps over the first of `choices` that the text at `*at` begins with. */
static gboolean take_any(const char **at, const char *const *choices)
{
    for (; *choices != NULL; choices++) {
        if (**at == **choices && g_str_has_prefix(*at, *choices)) {
            *at += strlen(*choices);
            return TRUE;
        }
    }
    return FALSE;
}

static gsize copy_digits(const char **from, char **to)
{
    const char *start = *from;
    while (is_digit(**from))
        *(*to)++ = *(*from)++;
    return *from - start;
}

/* Copies 1234567 or 1,234,567. Fails on groups that no writer of thousands makes. */
static gboolean copy_whole_part(const char **from, char **to, char mark)
{
    const char *const separators[] = {mark == '.' ? "," : ".", " ", "'", "\u00a0", "\u202f", NULL};
    gboolean leading_zero = **from == '0';
    gsize digits = copy_digits(from, to);
    while (digits >= 1 && digits <= 3 && !leading_zero && take_any(from, separators))
        if ((digits = copy_digits(from, to)) != 3)
            return FALSE;
    return TRUE;
}

/* Rewrites a number as C spells it, in place. What it leaves may still be no number. */
static gboolean respell(char *text, char mark)
{
    static const char *const minuses[] = {"-", "\u2212", "\u2013", NULL};
    const char *from = text;
    char *to = text;
    if (take_any(&from, minuses))
        *to++ = '-';
    else if (*from == '+')
        *to++ = *from++;
    if (!copy_whole_part(&from, &to, mark))
        return FALSE;
    if (*from == mark && (mark == '.' || is_digit(from[1]))) {
        from++;
        *to++ = '.';
        copy_digits(&from, &to);
    }
    char rest = g_ascii_tolower(*from);
    memmove(to, from, strlen(from) + 1);
    if (rest == 'd') /* Fortran's exponent */
        *to = 'e';
    return rest == '\0' || strchr("edin", rest) != NULL; /* or inf, or nan */
}

static gboolean means_missing(const char *text)
{
    static const char *const spellings[] = {"?",    "NA", "N/A", "#N/A", "null", "\\N",
                                            "<NA>", "-",  ".",   "..",   "..."};
    for (gsize i = 0; i < G_N_ELEMENTS(spellings); i++)
        if (g_ascii_strcasecmp(text, spellings[i]) == 0)
            return TRUE;
    return FALSE;
}

static gboolean cut_suffix(char *text, const char *const *choices)
{
    for (; *choices != NULL; choices++) {
        if (g_str_has_suffix(text, *choices)) {
            text[strlen(text) - strlen(*choices)] = '\0';
            return TRUE;
        }
    }
    return FALSE;
}

/* Takes off what a spreadsheet's formats put around a number, as in ($2.21), 2.21- and 12 %, in place.
 * Returns the divisor that they stand for. */
static double undress(char *text)
{
    static const char *const padding[] = {" ", "$", "€", "£", "¥", "￥", "₹",      "₽",    "₩",
                                          "₺", "₪", "₫", "₱", "₴", "฿",  "\u00a0", "\u202f", NULL};
    static const char *const minuses[] = {"-", "\u2212", NULL};
    const char *from = text;
    gboolean is_negative = take_any(&from, minuses);
    while (take_any(&from, padding) || cut_suffix(text, padding))
        continue;
    if (!is_negative && *from == '(' && cut_suffix(text, (const char *const[]){")", NULL})) {
        is_negative = TRUE;
        from++;
    } else if (!is_negative) {
        is_negative = take_any(&from, minuses) || cut_suffix(text, minuses);
    }
    gboolean is_percentage = cut_suffix(text, (const char *const[]){"%", NULL});
    while (take_any(&from, padding) || cut_suffix(text, padding))
        continue;
    memmove(text, from, strlen(from) + 1);
    return (is_negative ? -1 : 1) * (is_percentage ? 100 : 1);
}

static gboolean parse_text(char *text, char mark, double *value)
{
    char *end = NULL;
    if (!respell(text, mark))
        return FALSE;
    *value = g_ascii_strtod(text, &end);
    return end > text && *end == '\0';
}

static TsCellKind parse_long(TsCell cell, char mark, double *value)
{
    char text[1100]; /* a double's exact decimal expansion has at most 1,074 places */
    double number = 0;
    *value = NAN;
    if (cell.length == 0)
        return TS_CELL_EMPTY;
    if (cell.length >= sizeof text)
        return TS_CELL_WORD;
    memcpy(text, cell.text, cell.length);
    text[cell.length] = '\0';
    if (cell.length <= 4 && means_missing(text))
        return TS_CELL_MISSING;
    if (!parse_text(text, mark, &number)) {
        if (g_ascii_isalpha(*cell.text))
            return TS_CELL_WORD;
        memcpy(text, cell.text, cell.length);
        text[cell.length] = '\0';
        double divisor = undress(text);
        if (!(is_digit(*text) || *text == mark) || !parse_text(text, mark, &number))
            return TS_CELL_WORD;
        number /= divisor;
    }
    *value = number;
    return TS_CELL_NUMBER;
}

TsCellKind ts_cell_parse(TsCell cell, char mark, double *value)
{
    return cell.length > 0 && parse_short(cell, mark, value) ? TS_CELL_NUMBER : parse_long(cell, mark, value);
}

gboolean ts_cells_parse(const TsCell *cells, const gint64 *columns, gint64 count, char mark, double *values)
{
    gboolean is_clean = TRUE;
    for (gint64 i = 0; i < count; i++) {
        TsCell cell = cells[columns[i]];
        if (cell.length == 0 || !parse_short(cell, mark, &values[i]))
            is_clean &= parse_long(cell, mark, &values[i]) == TS_CELL_NUMBER;
    }
    return is_clean;
}

gboolean ts_cell_parse_flag(TsCell cell, double *value)
{
    static const char *const spellings[] = {"false", "true", "falsch", "wahr",
                                            "faux",  "vrai", "falso",  "verdadero"};
    for (gsize i = 0; i < G_N_ELEMENTS(spellings); i++) {
        if (cell.length == strlen(spellings[i]) &&
            g_ascii_strncasecmp(cell.text, spellings[i], cell.length) == 0) {
            *value = i % 2;
            return TRUE;
        }
    }
    return FALSE;
}

gboolean ts_cell_parse_index(TsCell cell, gint64 *index)
{
    const gsize most_digits = 18;
    const char *end = cell.text + cell.length;
    guint64 number = 0;
    if (cell.length == 0 || cell.length > most_digits || take_digits(cell.text, end, &number) != end)
        return FALSE;
    *index = (gint64)number;
    return TRUE;
}

/* ---- Text ---- */

char *ts_cell_string(TsCell cell)
{
    g_autofree char *valid = g_utf8_make_valid(cell.text, (gssize)cell.length);
    GString *string = g_string_new(valid);
    g_string_replace(string, "\"\"", "\"", 0);
    g_string_replace(string, "\u00a0", " ", 0);
    g_string_replace(string, "\u202f", " ", 0);
    return g_strstrip(g_string_free(string, FALSE));
}

char *ts_cell_key(TsCell cell)
{
    g_autofree char *bytes = g_strndup(cell.text, cell.length);
    /* Bytes that are no UTF-8 stay as they are, and so distinct. */
    if (g_str_is_ascii(bytes) || !g_utf8_validate(bytes, -1, NULL))
        return g_steal_pointer(&bytes);
    /* An accent may be saved as one character or as two. */
    g_autofree char *name = ts_cell_string(cell);
    return g_utf8_normalize(name, -1, G_NORMALIZE_NFC);
}

char *ts_cell_excerpt(TsCell cell)
{
    const int most_characters = 40;
    g_autofree char *whole = ts_cell_string(cell);
    GString *excerpt = g_string_new(NULL);
    const char *at = whole;
    for (int i = 0; i < most_characters && *at != '\0'; i++, at = g_utf8_next_char(at))
        g_string_append_unichar(excerpt, g_unichar_iscntrl(g_utf8_get_char(at)) ? ' ' : g_utf8_get_char(at));
    return g_string_free(g_string_append(excerpt, *at != '\0' ? "..." : ""), FALSE);
}
