/* Adding up what recorded steps do, without running them. */
#pragma once

#include "replay/steps.h"

/* Of some steps of one CPE. */
typedef struct {
    double bytes[TS_TRAFFIC_KINDS], terms, cycles;
    /* These two only tell how much a count matters; no time is charged from them. */
    double alone_s;      /* if the CPE had the hardware to itself, and overlapped nothing */
    double controller_s; /* of its DMA */
} TsTally;

/* The rounds that a loop is given if it follows the data. */
typedef enum {
    TS_ROUNDS_NONE,
    TS_ROUNDS_ASSUMED,
    TS_ROUNDS_MOST
} TsRoundsGiven;

TsTally ts_tally_steps(const TsMachine *machine, int cpe, const TsStep *steps, int length,
                       TsRoundsGiven given);
void ts_work_add(TsWork *work, int cpe, const TsTally *tally, double times);
TsWork ts_recording_work(const TsMachine *machine, const TsRecording *recording, TsRoundsGiven given);
/* Sets its uneven_s and uneven_traffic. */
void ts_recording_bound_unevenness(const TsMachine *machine, TsRecording *recording);
