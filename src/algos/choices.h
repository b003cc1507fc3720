/* --schedule KEY=VALUE, for an algorithm whose schedule is a few choices among words. */
#pragma once

#include "taihusim.h"

typedef struct {
    const char *key;
    const char *words; /* written "a|b|c"; the first is the default */
} TsChoice;

/* `choices` ends with a NULL key. Sets chosen[i] to the position of key i's word, and reports the word under
 * "schedule". */
gboolean ts_choices_read(const TsProblem *problem, const TsChoice *choices, int *chosen, GError **error);
