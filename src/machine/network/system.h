/* Setting up the part of the machine that a run uses, and adding up what it did. */
#pragma once

#include "machine/network/mpe.h"

/* Starts the process's engine on the platform, or ends the run. `computes` asks for stacks on which the
 * actors can do real arithmetic. */
void ts_system_load(const TsSystem *system, gboolean computes);

/* Fills in a system of `count` ranks, whose other settings are given, once the engine has loaded its
 * platform. Each node takes `ranks_per_node` of them. */
void ts_system_place(TsSystem *system, gint64 ranks_per_node);

typedef struct {
    double total_s;
    TsLedger ledger; /* the times of the busiest rank; the bytes and flops of all */
    gint64 busiest_rank;
    double imbalance; /* the arithmetic of the busiest CPE over the mean of all; NaN if there was none */
} TsSystemUsage;

/* Once every rank has finished. */
TsSystemUsage ts_system_add_up(TsSystem *system);

/* Who waits for whom, a rank a line. */
char *ts_system_describe_deadlock(const TsSystem *system);
