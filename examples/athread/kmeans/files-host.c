/* Reading samples and writing labels. Every rank reads the whole file. */
#include <mpi.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "files.h"

void give_up(int status, const char *format, ...)
{
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    va_list arguments;
    va_start(arguments, format);
    if (rank == 0)
        vfprintf(stderr, format, arguments);
    va_end(arguments);
    if (rank != 0)
        MPI_Finalize();
    exit(rank == 0 ? status : 0);
}

Samples read_samples(const char *path, int unit)
{
    FILE *file = fopen(path, "r");
    if (file == NULL)
        give_up(2, "cannot read %s\n", path);
    Samples samples = {0};
    long used = 0, room = 0;
    char *line = NULL;
    for (size_t size = 0; getline(&line, &size, file) > 1; samples.n++) {
        if (used + (long)size + unit > room) {
            room = 2 * room + size + unit;
            samples.values = realloc(samples.values, room * sizeof(float));
        }
        int d = 0;
        char *next = line, *end;
        do {
            samples.values[used + d++] = strtof(next, &end);
            if (end == next)
                give_up(2, "%s:%d: column %d is not a number\n", path, samples.n + 1, d);
            next = end + 1;
        } while (*end == ',');
        while (d % unit != 0)
            samples.values[used + d++] = 0;
        if (samples.n > 0 && d != samples.d)
            give_up(2, "%s:%d: this row is not as long as the first\n", path, samples.n + 1);
        samples.d = d;
        used += d;
    }
    free(line);
    fclose(file);
    return samples;
}

void write_labels(const char *path, const int *labels, int n)
{
    FILE *file = fopen(path, "w");
    for (int i = 0; file != NULL && i < n; i++)
        fprintf(file, "%d\n", labels[i]);
    if (file == NULL || fclose(file) != 0)
        give_up(1, "cannot write %s\n", path);
}
