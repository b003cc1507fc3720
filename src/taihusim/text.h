/* Numbers to and from text, the same in every locale: for an algorithm's messages and its own options. */
#pragma once

#include <taihusim.h>

G_BEGIN_DECLS

/* Returned by value, so that `ts_text_count(n).text` can be a printf argument. */
typedef struct {
    char text[48];
} TsText;

TS_API TsText ts_text_count(gint64 count);              /* 1,265,723 */
TS_API TsText ts_text_bytes(double bytes);              /* 1.57 GB */
TS_API TsText ts_text_seconds(double seconds);          /* 4.40 us */
TS_API TsText ts_text_number(double value, int digits); /* as %g, with so many significant digits */

/* Each of these reads all of `text`. If it cannot, it returns FALSE with a TS_ERROR_INPUT that begins with
 * `what`, such as an option's name, and says what is allowed. */

/* A whole number from `least` to `most`, also written 1e6, 1_000 or 1,000. */
TS_API gboolean ts_parse_integer(const char *what, const char *text, gint64 least, gint64 most, gint64 *value,
                                 GError **error);
/* A finite decimal number from `least` to `most`. */
TS_API gboolean ts_parse_number(const char *what, const char *text, double least, double most, double *value,
                                GError **error);
/* The position of `text` among `choices`, which are written "a|b|c". */
TS_API gboolean ts_parse_choice(const char *what, const char *text, const char *choices, int *choice,
                                GError **error);

G_END_DECLS
