/* The time of a kernel whose CPEs do not carry the data. At --resolution cg it is played once, and every
 * later launch of the same recording is charged the same. If it follows the data, it is played again whenever
 * its counts differ enough to change its time by a hundredth. */
#pragma once

#include "machine/mesh/mesh-log.h"
#include "replay/counts.h"

typedef struct {
    TsMeshTime time;
    TsMeshLog *log;              /* NULL if there is none */
    double load_s[TS_LOAD_WAYS]; /* of the counts that it was played with */
} TsTiming;

/* `counts` is NULL unless the recording follows the data. */
TsTiming ts_timing_for(TsRank *rank, TsRecording *recording, const TsLaunch *launch, const TsCounts *counts);

/* A mesh to play a kernel on, with a log if the run is traced and there is room for one. */
typedef struct {
    TsMesh *mesh;
    TsMeshLog *log;
} TsMeshInUse;

TsMeshInUse ts_mesh_acquire(TsRank *rank, const TsRecording *recording);
void ts_mesh_release(TsRank *rank, TsMeshInUse in_use);
