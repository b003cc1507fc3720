/* What the processes of a job say to each other over a channel, and the result that arrives by it. */
#pragma once

#include "base/channel.h"
#include "sim/job.h"

/* Kinds 1 to 3 are a TsError with its message. The numbers are part of the worker's protocol. */
typedef enum {
    TS_MESSAGE_ARRAY = 4, /* its name; its shape and its elements follow */
    TS_MESSAGE_DONE,      /* the end of a request; or of a result, with its JSON */
    TS_MESSAGE_ALGORITHM,
    TS_MESSAGE_PLUGIN,
    TS_MESSAGE_OPTION, /* NAME=VALUE */
    TS_MESSAGE_VIEW,   /* its option's name; a second has its text */
    TS_MESSAGE_PROGRESS,
    TS_MESSAGE_LOADING, /* SimGrid is reading the platform */
    TS_MESSAGE_LOADED,
} TsMessageKind;

void ts_send_text(const TsChannel *channel, int kind, const char *text);
/* `arrays` maps names to packed TsArrays. */
void ts_send_arrays(const TsChannel *channel, GHashTable *arrays);
/* After a TS_MESSAGE_ARRAY. Fails with no error if the other end has gone. */
TsArray *ts_receive_array(const TsChannel *channel, GError **error);

/* With no JSON yet. */
TsResult *ts_result_new(void);
/* Adds an array, a view or the JSON to `result`, and ignores the messages about progress. Returns whether
 * more will follow: not after the JSON, an error, or the other end's death. */
gboolean ts_result_receive(TsResult *result, const TsChannel *channel, int kind, const char *payload,
                           GError **error);
