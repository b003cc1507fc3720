/* The packed array that follows the header of a .npy or IDX file. */
#pragma once

#include "io/reader.h"

#define TS_MAX_AXES 32

typedef struct {
    char kind; /* 'f', 'i' or 'u', as in NumPy */
    int size;  /* bytes: 1, 2, 4 or 8, or those of this computer's long double */
    gboolean big_endian, fortran_order;
    int axes;
    guint64 shape[TS_MAX_AXES];
} TsTensor;

/* The first axis counts the samples, and the others are flattened with the last running fastest. */
gboolean ts_read_tensor(TsReader *reader, const TsTensor *tensor, GError **error);

/* `count` elements of the tensor's type, as doubles. Its shape does not matter. */
void ts_tensor_decode(const TsTensor *tensor, const char *bytes, gint64 count, double *values);
