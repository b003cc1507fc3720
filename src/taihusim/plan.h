/* For an algorithm's check: reading a schedule of a few choices, and seeing that its buffers fit the LDM. */
#pragma once

#include <taihusim.h>

G_BEGIN_DECLS

/* ---- --schedule KEY=VALUE ---- */

typedef struct {
    const char *key;
    const char *words; /* written "a|b|c"; the first is the default */
} TsChoice;

/* Reads the algorithm's TS_OPTION_LIST named "schedule". `choices` ends with a NULL key. Sets chosen[i] to
 * the position of key i's word, and reports the word under "schedule". An unknown key or word is a
 * TS_ERROR_INPUT that lists the known ones. */
TS_API gboolean ts_choices_read(const TsProblem *problem, const TsChoice *choices, int *chosen,
                                GError **error);

/* ---- LDM buffers as a table, so that the check and the kernels read the same sizes ---- */

typedef struct {
    const char *name;
    TsType type;
    gint64 rows, columns;
    TsBuffering buffering;
} TsBufferSpec;

static inline int ts_buffer_copies(const TsBufferSpec *buffer)
{
    return buffer->buffering == TS_BUFFER_DOUBLE ? 2 : buffer->buffering == TS_BUFFER_SINGLE;
}

/* If the buffers do not fit, a TS_ERROR_FIT that says what `who` needs, lists them and ends with `remedy`. */
TS_API gboolean ts_buffers_check(const TsProblem *problem, const char *who, const TsBufferSpec *buffers,
                                 int count, const char *remedy, GError **error);

/* In a CPE's program: reserves each that has a name, and stores it in blocks[i]. */
TS_API void ts_buffers_reserve(TsCpe *cpe, const TsBufferSpec *buffers, int count, TsBlock *blocks);

G_END_DECLS
