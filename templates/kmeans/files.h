/* Samples in, and labels out. Neither is part of an iteration's time. */
#pragma once

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "collectives.h"

#define LINE_BYTES 128
#define MOST_WARMED_BYTES (256 << 10)

__attribute__((noreturn, format(printf, 1, 2))) static void give_up(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("kmeans: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    MPI_Abort(MPI_COMM_WORLD, 2);
    exit(2);
}

/* Zeros, which begin on a line of main memory. */
CALLED void *allocate(long bytes)
{
    char *volatile block = calloc(bytes + LINE_BYTES, 1); /* or the compiler would drop the memset() */
    if (block == NULL)
        give_up("a CG has no room for %ld B more; use more nodes, or another cg-split", bytes);
    block += -(unsigned long)block % LINE_BYTES;
    /* The MPE works on short arrays itself, and the first iteration is not to pay for their first use. */
    if (bytes <= MOST_WARMED_BYTES)
        memset(block, 0, bytes);
    return block;
}

static void check_files(const char *samples_path, const char *labels_path)
{
    struct stat samples, labels;
    if (stat(samples_path, &samples) != 0)
        give_up("cannot read %s: %s", samples_path, strerror(errno));
    if (samples.st_size != N * D * (long)sizeof(float))
        give_up("%s has %ld B, and %ld rows of %ld raw f32 values have %ld", samples_path,
                (long)samples.st_size, N, D, N * D * (long)sizeof(float));
    if (stat(labels_path, &labels) == 0 && labels.st_dev == samples.st_dev && labels.st_ino == samples.st_ino)
        give_up("%s is the file of samples; write the labels to another", labels_path);
    FILE *file = fopen(labels_path, "a");
    if (file == NULL)
        give_up("cannot write %s: %s", labels_path, strerror(errno));
    fclose(file);
}

/* ---- Samples ---- */

CALLED void read_block(const char *path, float *values, Share rows, Share columns)
{
    FILE *file = fopen(path, "rb");
    if (file == NULL)
        give_up("cannot read %s: %s", path, strerror(errno));
    for (long i = rows.first; i < rows.first + rows.size; i++, values += columns.size) {
        if (fseek(file, (i * D + columns.first) * sizeof(float), SEEK_SET) != 0 ||
            fread(values, sizeof(float), columns.size, file) != columns.size)
            give_up("cannot read row %ld of %s", i + 1, path);
        for (long u = 0; u < columns.size; u++)
            if (!isfinite(values[u]))
                give_up("%s, row %ld, column %ld: %g is not a finite number", path, i + 1,
                        columns.first + u + 1, values[u]);
    }
    fclose(file);
}

/* A sum of floats that lie far from zero loses their differences. So a dimension's origin is its value
 * nearest to zero, cut to the last digit of the farthest: then subtracting it from any of them is exact. */
static float origin_between(float least, float most)
{
    if (least <= 0 && most >= 0)
        return 0;
    int exponent;
    frexp(least > 0 ? most : least, &exponent);
    double unit = ldexp(1, exponent - FLT_MANT_DIG);
    return (long)((least > 0 ? least : most) / unit) * unit;
}

static void find_origin(const Cg *cg, MPI_Comm same_centroids)
{
    float *least = allocate(cg->d * sizeof(float)), *most = allocate(cg->d * sizeof(float));
    for (long u = 0; u < cg->d; u++) {
        least[u] = FLT_MAX;
        most[u] = -FLT_MAX;
    }
    for (long i = 0; i < cg->n; i++) {
        for (long u = 0; u < cg->d; u++) {
            least[u] = MIN(least[u], cg->samples[i * cg->d + u]);
            most[u] = MAX(most[u], cg->samples[i * cg->d + u]);
        }
    }
    MPI_Allreduce(MPI_IN_PLACE, least, cg->d, MPI_FLOAT, MPI_MIN, same_centroids);
    MPI_Allreduce(MPI_IN_PLACE, most, cg->d, MPI_FLOAT, MPI_MAX, same_centroids);
    for (long u = 0; u < cg->d; u++)
        cg->origin[u] = origin_between(least[u], most[u]);
}

CALLED void move_to_origin(const Cg *cg, float *values, long rows)
{
    for (long i = 0; i < rows; i++)
        for (long u = 0; u < cg->d; u++)
            values[i * cg->d + u] -= cg->origin[u];
}

/* Reads the CG's samples and first centroids, and moves them to their origin. All the ranks of
 * `same_centroids` call this together. */
CALLED void read_samples(const char *path, Cg *cg, long first_sample, long first_dimension,
                         MPI_Comm same_centroids)
{
    Share dimensions = {first_dimension, cg->d};
    read_block(path, cg->samples, (Share){first_sample, cg->n}, dimensions);
    read_block(path, cg->centroids, (Share){cg->first_centroid, cg->k}, dimensions);
    find_origin(cg, same_centroids);
    move_to_origin(cg, cg->samples, cg->n);
    move_to_origin(cg, cg->centroids, cg->k);
}

/* ---- Labels ---- */

/* Rank 0 writes those of `holders`, who have the samples in turn. All of these call it. */
CALLED void write_labels(const char *path, const Nearest *nearest, Team holders)
{
    long own = share_of(N, holders.size, holders.me).size;
    if (holders.me != 0) {
        MPI_Send((void *)nearest, 2 * own, MPI_FLOAT, 0, 0, MPI_COMM_WORLD);
        return;
    }
    Nearest *theirs = allocate(own * sizeof *theirs);
    FILE *file = fopen(path, "w");
    if (file == NULL)
        give_up("cannot write %s: %s", path, strerror(errno));
    for (int holder = 0; holder < holders.size; holder++) {
        long count = share_of(N, holders.size, holder).size;
        if (holder > 0)
            MPI_Recv(theirs, 2 * count, MPI_FLOAT, holder * holders.stride, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
        for (long i = 0; i < count; i++)
            fprintf(file, "%ld\n", (long)(holder > 0 ? theirs : nearest)[i].number);
    }
    if (ferror(file) || fclose(file) != 0)
        give_up("cannot write %s: %s", path, strerror(errno));
}
