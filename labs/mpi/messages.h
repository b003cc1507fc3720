/* Steps from which to make an allreduce. */
#pragma once

#include <mpi.h>
#include <simd.h>

static inline int own_rank(void)
{
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

static inline int rank_count(void)
{
    int ranks;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    return ranks;
}

static inline void send_to(int rank, const float *values, int count)
{
    MPI_Send(values, count, MPI_FLOAT, rank, 0, MPI_COMM_WORLD);
}

static inline void receive_from(int rank, float *values, int count)
{
    MPI_Recv(values, count, MPI_FLOAT, rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

/* Both ranks call it, and each sends and receives at once. */
static inline void trade_with(int rank, const float *sent, float *received, int count)
{
    MPI_Sendrecv(sent, count, MPI_FLOAT, rank, 0, received, count, MPI_FLOAT, rank, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
}

static inline void add_to(float *sums, const float *values, int count)
{
    floatv4 sum, value;
    int i = 0;
    for (; i + 4 <= count; i += 4) {
        simd_loadu(sum, sums + i);
        simd_loadu(value, values + i);
        simd_storeu(sum + value, sums + i);
    }
    for (; i < count; i++)
        sums[i] += values[i];
}
