/* Moving, testing and renewing one sample's bounds. */
#include "bounds.h"

#include <float.h>
#include <math.h>

#define UPPER (-1) /* in place of a group */

/* ---- Rounding outwards ---- */

/* The margins cover the rounding of a canonical distance, the underflow of its squares, and storing it. */
static double relative_margin(TsType real)
{
    return real == TS_F32 ? 2 * FLT_EPSILON : 16 * DBL_EPSILON;
}

static double absolute_margin(TsType real)
{
    return real == TS_F32 ? FLT_MIN : 1e-150;
}

static double above(TsType real, double distance)
{
    return distance * (1 + relative_margin(real)) + absolute_margin(real);
}

static double below(TsType real, double distance)
{
    double finite = MIN(distance, real == TS_F32 ? FLT_MAX : DBL_MAX);
    return MAX(finite * (1 - relative_margin(real)) - absolute_margin(real), 0);
}

double ts_distance_above(TsType real, double square)
{
    return above(real, sqrt(square));
}

static double bound(const TsBounded *sample, gint64 group)
{
    if (sample->real == TS_F32)
        return ((const float *)sample->bounds)[1 + group];
    return ((const double *)sample->bounds)[1 + group];
}

static void set_bound(const TsBounded *sample, gint64 group, double distance)
{
    if (sample->real == TS_F32)
        ((float *)sample->bounds)[1 + group] = distance > FLT_MAX ? INFINITY : (float)distance;
    else
        ((double *)sample->bounds)[1 + group] = distance;
}

/* The centroid at `position` is not the nearest, and is this far away. */
static void note_other(const TsBounded *sample, gint64 position, double distance)
{
    gint64 group = position / sample->group_size;
    double lower = below(sample->real, distance);
    if (lower < bound(sample, group))
        set_bound(sample, group, lower);
}

/* ---- The steps ---- */

/* Until ts_bounds_tighten(), the value of `best` is the least of the lower bounds. */
void ts_bounds_lower(const TsBounded *sample, const double *drifts)
{
    double least = INFINITY;
    for (gint64 group = 0; group < sample->groups; group++) {
        set_bound(sample, group, below(sample->real, bound(sample, group) - drifts[group]));
        least = MIN(least, bound(sample, group));
    }
    sample->best->value = least;
    *sample->notes = (TsNotes){.stage = TS_STAGE_SETTLED, .earlier = (gint32)sample->best->index};
    if (sample->best->index < 0) {
        sample->notes->stage = TS_STAGE_OPEN;
        set_bound(sample, UPPER, INFINITY);
    }
}

gboolean ts_bounds_raise(const TsBounded *sample, TsBest shift)
{
    set_bound(sample, UPPER, above(sample->real, bound(sample, UPPER) + shift.value));
    if (bound(sample, UPPER) < sample->best->value)
        return FALSE;
    sample->notes->stage = TS_STAGE_DOUBTED;
    sample->notes->number = (gint32)shift.index;
    return TRUE;
}

void ts_bounds_tighten(const TsBounded *sample, double square)
{
    set_bound(sample, UPPER, ts_distance_above(sample->real, square));
    sample->notes->stage = bound(sample, UPPER) < sample->best->value ? TS_STAGE_SETTLED : TS_STAGE_OPEN;
    sample->best->value = square;
}

gboolean ts_bounds_allow(const TsBounded *sample, gint64 first)
{
    if (sample->notes->stage == TS_STAGE_SETTLED)
        return FALSE;
    if (first % sample->group_size != 0)
        return sample->notes->stage == TS_STAGE_SEARCHING;
    return bound(sample, first / sample->group_size) <= bound(sample, UPPER);
}

static void offer(const TsBounded *sample, gint64 position, double square, gint64 number)
{
    TsBest *best = sample->best;
    gboolean wins =
        best->index < 0 || square < best->value || (square == best->value && number < sample->notes->number);
    if (!wins) {
        note_other(sample, position, sqrt(square));
        return;
    }
    if (best->index != sample->notes->earlier)
        note_other(sample, best->index, sqrt(best->value));
    *best = (TsBest){square, position};
    sample->notes->number = (gint32)number;
}

/* The upper bound stays as it is, and no later group's bound is touched. So which groups a sample searches
 * is known before it searches any, and does not depend on the tiles. */
void ts_bounds_search(const TsBounded *sample, TsRange positions, const double *squares, const TsBest *shifts)
{
    if (sample->notes->stage != TS_STAGE_SETTLED)
        sample->notes->stage = squares != NULL ? TS_STAGE_SEARCHING : TS_STAGE_OPEN;
    if (squares == NULL)
        return;
    if (positions.first % sample->group_size == 0)
        set_bound(sample, positions.first / sample->group_size, below(sample->real, INFINITY));
    for (gint64 j = 0; j < positions.size; j++)
        if (positions.first + j != sample->notes->earlier && squares[j] < INFINITY)
            offer(sample, positions.first + j, squares[j], shifts[j].index);
}

void ts_bounds_finish(const TsBounded *sample)
{
    TsType real = sample->real;
    if (sample->best->index == sample->notes->earlier)
        return;
    /* The upper bound was tightened, so it is above the true distance by no more than two margins. */
    if (sample->notes->earlier >= 0)
        note_other(sample, sample->notes->earlier, below(real, below(real, bound(sample, UPPER))));
    set_bound(sample, UPPER, ts_distance_above(real, sample->best->value));
}
