/* The ranks that work on one input together, as one of them sees it. Each reads an even share of the samples.
 * With --batch B, the data is B inputs of equal size, one after another. */
#pragma once

#include "algos/pairs/pairs.h"

#define TS_MAX_BATCH 1000000

typedef struct {
    TsRank *rank;
    const TsProblem *problem;
    TsComm comm;
    gint64 input, n;
    TsArray own;    /* its first_row counts within the input */
    TsArray all;    /* after ts_team_gather() */
    GArray *arrays; /* that ts_team_end() releases */
} TsTeam;

/* The value of --batch. The check refuses one that does not divide n. */
gint64 ts_batch_size(const TsProblem *problem);
gboolean ts_batch_check(const TsProblem *problem, GError **error);

TsTeam ts_team_begin(TsRank *rank, const TsProblem *problem, TsComm comm, gint64 input);
void ts_team_end(TsTeam *team);
gboolean ts_team_leads(const TsTeam *team);

/* Cleared, and released when the team ends. */
TsArray ts_team_array(const TsTeam *team, TsType type, gint64 rows, gint64 columns);
/* This rank's share of an array with a row for each sample. */
TsArray ts_team_own_rows(const TsTeam *team, TsArray array);
/* Gives every rank all the samples; the second only if they do not have them yet. */
void ts_team_gather_rows(TsTeam *team, TsArray own);
void ts_team_gather(TsTeam *team);

/* Runs a TsPairOp on this rank's CPEs. `scalars` is NULL or TS_SCALARS(...). */
#define ts_team_pairs(team, op, scalars, ...) \
    ts_pairs_run((team)->rank, (team)->problem, op, scalars, (const TsArray[TS_MAX_OPERANDS]){__VA_ARGS__})
/* ts_apply() with scalars. */
#define ts_team_apply(team, place, op, scalars, ...) \
    ts_apply_arrays((team)->rank, place, op, (const TsArray[TS_MAX_OPERANDS]){__VA_ARGS__}, scalars)
#define TS_SCALARS(...) ((const double[TS_MAX_SCALARS]){__VA_ARGS__})

/* Runs an operation of the form (column, total), and returns the total: this rank's, or all the team's. By
 * shape it is 1. */
double ts_rank_total(const TsTeam *team, TsPlace place, const TsOp *op, const double *scalars,
                     TsArray column);
double ts_team_total(const TsTeam *team, const TsOp *op, const double *scalars, TsArray column);

typedef struct {
    TsArray mean;    /* 1 x d */
    TsArray centred; /* the own samples less the mean */
    TsArray squares; /* their squared lengths */
} TsCentred;

TsCentred ts_team_centre(const TsTeam *team);
/* The mean of each of k clusters. `labels` is a TsBest for each own sample. */
TsArray ts_team_means(const TsTeam *team, TsArray labels, gint64 k);

/* Hands over `part`, which has a row for each own sample. */
void ts_team_output(const TsTeam *team, const char *name, TsArray part);
/* The same for the labels, after numbering the input's clusters from `first` on. */
void ts_team_output_labels(const TsTeam *team, TsArray labels, gint64 first);
/* In a batch, the key stands under inputs.N. */
void ts_team_report(const TsTeam *team, const char *key, double value);
