/* Reading samples and writing labels, on the MPE. Each ends the program if it fails. */
#pragma once

typedef struct {
    int n, d;
    float *values;
} Samples;

/* A CSV file of numbers, with no header. Each row is filled with zeros to a multiple of `unit` values. */
Samples read_samples(const char *path, int unit);
void write_labels(const char *path, const int *labels, int n);

/* Prints a line on rank 0, and ends all ranks with this status. */
void give_up(int status, const char *format, ...);
