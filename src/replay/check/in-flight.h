/* Main memory that a message or a kernel has in flight, and that its rank must leave alone until it waits or
 * joins.
 *
 * Its steps report what they use, and traps notice its own code. A use of a message's memory is a finding at
 * once. Uses during a kernel are kept until the join, and held against each transfer that the kernel then
 * makes. Without --check, only the messages' buffers are kept, so that their memory is not freed under them.
 */
#pragma once

#include "replay/rank.h"

typedef struct TsInFlight TsInFlight;

/* `call` is such as "ts_send_async()". */
TsInFlight *ts_in_flight_begin(TsRank *rank, TsRegion memory, gboolean written, const char *call);
void ts_in_flight_end(TsRank *rank, TsInFlight *buffer);
/* Whether a message has some of this memory. */
gboolean ts_in_flight_overlaps(const TsRank *rank, TsRegion memory);

/* `user` is a phrase such as "a send". */
void ts_in_flight_use(TsRank *rank, TsRegion memory, gboolean writes, const char *user);

/* Around the time in which the MPE goes on beside a kernel. `written` has a bit for each array that it
 * writes. */
void ts_in_flight_begin_kernel(TsRank *rank, const TsLaunch *launch, guint written);
void ts_in_flight_end_kernel(TsRank *rank);
/* What else uses this memory, such that the kernel's access makes a hazard; or NULL. */
const char *ts_in_flight_clash(const TsRank *rank, TsRegion memory, gboolean writes);
/* Once the kernel has run. */
void ts_in_flight_forget_uses(TsRank *rank);
