/* Terms over the inputs of a kernel or a loop, some of which must have the values that they had in a sample.
 * Inputs that meet these conditions make the code take that sample's path. */
#pragma once

#include "athread/operations.h"
#include "athread/runtime.h"

typedef struct TsConditions TsConditions;
typedef guint32 TsTerm;

#define TS_TERM_ZERO ((TsTerm)0)

/* `values` are the sample's inputs, and must last. */
TsConditions *ts_conditions_new(const gint64 *values);

/* ---- Terms. Like ones are the same. ---- */

TsTerm ts_term_constant(TsConditions *conditions, gint64 number);
TsTerm ts_term_input(TsConditions *conditions, guint input);
/* `kind` is arithmetic. `b` is TS_TERM_ZERO if it takes one operand. */
TsTerm ts_term(TsConditions *conditions, TsOperationKind kind, guint bits, TsTerm a, TsTerm b);
/* In the sample. */
gint64 ts_term_value(const TsConditions *conditions, TsTerm term);

/* ---- Conditions. `site` is where the path would part. ---- */

/* The time follows a loose term one way only, so it may also lie between its values in like samples. */
void ts_conditions_require(TsConditions *conditions, TsTerm term, gboolean is_loose,
                           const TsProgramSite *site);
void ts_conditions_require_input(TsConditions *conditions, guint input, const TsProgramSite *site);
/* After the last. */
void ts_conditions_close(TsConditions *conditions);

/* Another sample has done the same work with these inputs, which are gint64. */
void ts_conditions_widen(TsConditions *conditions, const GArray *values);
/* The site of the first that these inputs do not meet, or NULL. */
const TsProgramSite *ts_conditions_broken(TsConditions *conditions, const gint64 *values);
