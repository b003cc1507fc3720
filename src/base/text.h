/* Numbers to and from text, the same in every locale. */
#pragma once

#include "taihusim.h"

/* Returned by value, so that `ts_text_count(n).text` can be a printf argument. */
typedef struct {
    char text[48];
} TsText;

TsText ts_text_count(gint64 count);              /* 1,265,723 */
TsText ts_text_bytes(double bytes);              /* 1.57 GB */
TsText ts_text_seconds(double seconds);          /* 4.40 us */
TsText ts_text_number(double value, int digits); /* as %g */

/* Parses a whole number, also written 1e6, 1_000 or 1,000. Errors begin with `what`. */
gboolean ts_parse_integer(const char *what, const char *text, gint64 least, gint64 most, gint64 *value,
                          GError **error);
gboolean ts_parse_number(const char *what, const char *text, double least, double most, double *value,
                         GError **error);
/* The position of `text` among `choices`, which are written "a|b|c". */
gboolean ts_parse_choice(const char *what, const char *text, const char *choices, int *choice,
                         GError **error);
