/* Running sums, which two stretches of rows can pool by the formula of Chan, Golub and LeVeque. */
#include "io/tables/moments.h"

TsSpread ts_spread_of(double value)
{
    return isnan(value) ? TS_NO_SPREAD : (TsSpread){.count = 1, .sum = value, .least = value, .most = value};
}

TsSpread ts_spread_join(TsSpread a, TsSpread b)
{
    if (a.count == 0 || b.count == 0)
        return a.count == 0 ? b : a;
    double step = a.sum / a.count - b.sum / b.count, count = a.count + b.count;
    return (TsSpread){.count = count,
                      .sum = a.sum + b.sum,
                      .squares = a.squares + b.squares + step * step * a.count * b.count / count,
                      .least = MIN(a.least, b.least),
                      .most = MAX(a.most, b.most)};
}

TsMoments ts_moments_new(gint64 columns)
{
    double *memory = g_new(double, 6 * columns);
    return (TsMoments){.columns = columns,
                       .origins = memory,
                       .gaps = memory + columns,
                       .sums = memory + 2 * columns,
                       .squares = memory + 3 * columns,
                       .least = memory + 4 * columns,
                       .most = memory + 5 * columns};
}

void ts_moments_clear(TsMoments *moments)
{
    g_clear_pointer(&moments->origins, g_free);
}

void ts_moments_empty(TsMoments *moments)
{
    moments->rows = 0;
}

static void begin(TsMoments *moments, const double *row)
{
    for (gint64 i = 0; i < moments->columns; i++) {
        moments->origins[i] = isfinite(row[i]) ? row[i] : 0;
        moments->gaps[i] = moments->sums[i] = moments->squares[i] = 0;
        moments->least[i] = INFINITY;
        moments->most[i] = -INFINITY;
    }
}

static inline void add_value(const TsMoments *to, gint64 i, double value)
{
    double step = value - to->origins[i], least = to->least[i], most = to->most[i];
    to->sums[i] += step;
    to->squares[i] += step * step;
    to->least[i] = value < least ? value : least;
    to->most[i] = value > most ? value : most;
}

void ts_moments_add(TsMoments *moments, const double *row)
{
    if (moments->rows++ == 0)
        begin(moments, row);
    const TsMoments to = *moments;
    double total = 0;
#pragma omp simd reduction(+ : total)
    for (gint64 i = 0; i < to.columns; i++)
        total += row[i];
    if (!isnan(total)) {
#pragma omp simd
        for (gint64 i = 0; i < to.columns; i++)
            add_value(&to, i, row[i]);
        return;
    }
    for (gint64 i = 0; i < to.columns; i++)
        if (isnan(row[i]))
            to.gaps[i]++;
        else
            add_value(&to, i, row[i]);
}

TsSpread ts_moments_column(const TsMoments *moments, gint64 column)
{
    if (moments->rows == 0 || moments->rows == moments->gaps[column])
        return TS_NO_SPREAD;
    double count = moments->rows - moments->gaps[column], sum = moments->sums[column];
    return (TsSpread){.count = count,
                      .sum = sum + count * moments->origins[column],
                      .squares = fmax(moments->squares[column] - sum * sum / count, 0),
                      .least = moments->least[column],
                      .most = moments->most[column]};
}
