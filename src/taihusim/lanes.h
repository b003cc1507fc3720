/* For fast shortcuts on the host: vector loops in which each lane is one row, so that no sum crosses lanes. A
 * loop is written once, in the compiler's generic vectors, and inlined into a portable function and one for
 * AVX2. */
#pragma once

#include <taihusim/host.h>

G_BEGIN_DECLS

#define TS_INLINE static inline __attribute__((always_inline))
#define TS_UNROLL _Pragma("GCC unroll 16")

#ifdef __x86_64__
#define TS_AVX2 __attribute__((target("avx2")))
#else
#define TS_AVX2
#endif

/* Whether TS_AVX2 functions may be called. It is FALSE if TAIHUSIM_PORTABLE is set. */
TS_API gboolean ts_has_avx2(void);

/* Terms are cheap in these loops, and a thread that is not running holds the others up for a whole time
 * slice. So a loop is shared out only if it takes about a millisecond. */
static inline gboolean ts_lanes_worth_threads(double terms)
{
    return terms > 2e6;
}

#define TS_STRIP 8  /* own rows at a time */
#define TS_OTHERS 4 /* other rows at a time; with two vectors each, eight sums are under way */

typedef double TsLanes __attribute__((vector_size(4 * sizeof(double)), aligned(sizeof(double)), may_alias));

/* One value for each row of a strip. */
typedef union {
    TsLanes half[2];
    double row[TS_STRIP];
} TsStrip;

/* An array's values as packed doubles. */
typedef struct {
    const double *values;
    double *copy; /* NULL if the array was such already */
} TsDoubles;

/* Declare the result g_auto(TsDoubles). It costs a copy, unless the array is packed TS_F64. */
TS_API TsDoubles ts_doubles(const TsArray *array);
TS_API void ts_doubles_clear(TsDoubles *doubles);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TsDoubles, ts_doubles_clear)

/* The rows from `first` on, as one TsStrip a column; g_free() it. Missing rows repeat the last. */
TS_API TsStrip *ts_strip_load(const TsArray *array, gint64 first);
/* The way back, for the rows that the array has. */
TS_API void ts_strip_store(const TsArray *array, gint64 first, const TsStrip *columns);

/* Squared distances from a strip to the `count` rows at `others`. Missing rows repeat the last. */
TS_INLINE void ts_strip_distances(const TsStrip *own, const double *others, gint64 count, gint64 d,
                                  TsLanes distances[TS_OTHERS][2])
{
    const double *other[TS_OTHERS];
    TS_UNROLL
    for (int j = 0; j < TS_OTHERS; j++) {
        other[j] = others + MIN(j, count - 1) * d;
        distances[j][0] = distances[j][1] = (TsLanes){0};
    }
    for (gint64 u = 0; u < d; u++) {
        TsLanes low = own[u].half[0], high = own[u].half[1];
        TS_UNROLL
        for (int j = 0; j < TS_OTHERS; j++) {
            TsLanes a = low - other[j][u], b = high - other[j][u];
            distances[j][0] += a * a;
            distances[j][1] += b * b;
        }
    }
}

G_END_DECLS
