/* Groups of CPEs, the rows and columns that they lie in, and how their members' values combine. */
#pragma once

#include "cpe.h"

/* A group is the CPEs whose numbers differ only in some neighbouring bits, and is given by those bits. */
#define D_GROUP (CPE_D - 1)
#define K_GROUP ((CPE_K - 1) * CPE_D)
#define N_GROUP ((CPE_N - 1) * CPE_K * CPE_D)
#define WHOLE_MESH (CPES - 1)

#define WHOLE_LINE 8 /* as a size, and as a destination */

/* Its members in this CPE's row or column: `size` of them, `step` apart. */
typedef struct {
    int is_row, size, step;
    int own, first, last;
} Line;

INLINE Line line_of(int is_row, int bits, int own)
{
    int step = bits != 0 ? bits & -bits : 1;
    return (Line){is_row, bits / step + 1, step, own, own & ~bits, own | bits};
}

#define ROW_OF(group) line_of(1, (group) % 8, _COL)
#define COLUMN_OF(group) line_of(0, (group) / 8, _ROW)

/* A bit for each, as a barrier takes them. */
INLINE int members_of(Line line)
{
    int members = 0;
    for (int i = 0; i < line.size; i++)
        members |= 1 << i * line.step;
    return members << line.first;
}

INLINE int leads(int group)
{
    return (_MYID & group) == 0;
}

typedef enum {
    BY_SUM,
    BY_NEAREST
} Combine;

/* Of the candidates in a vector. In a tie the lower number wins, so that all members agree. */
#define NEARER(a, b)                                                                         \
    ({                                                                                       \
        __typeof__(a) excess = (b) - (a), of_distance = SHUFFLE(excess, excess, 0xf5);       \
        IF_NEGATIVE(IF_ZERO(of_distance, SHUFFLE(excess, excess, 0xa0), of_distance), b, a); \
    })

/* By the paper's timings, the released code takes some 8 cycles more for each message than it need. Why is
 * not known. Keeping the result so far in LDM costs about as much. */
#define COMBINED(how, own, message)                                                        \
    ({                                                                                     \
        __typeof__(own) both = (how) == BY_SUM ? (own) + (message) : NEARER(own, message); \
        __typeof__(FIRST_LANE(both)) kept[LANES] ALIGNED;                                  \
        if (RELEASED_OVERHEADS) {                                                          \
            simd_store(both, kept);                                                        \
            simd_load(both, kept);                                                         \
        }                                                                                  \
        both;                                                                              \
    })
