/* For --timing-only: how a count that a kernel makes, or a size, comes to steer the MPE. The first argument
 * names the way, and with a second the MPE counts for itself. A comment marks the line that must be named. */
#include "cases.h"

#define ROWS 2048

int found;
int row_starts[ROWS + 1];

#ifdef __sw_slave__
void count(void)
{
    if (_MYID == 0)
        found = 7;
}

void count_in_place(int *counts)
{
    if (_MYID == 0)
        counts[1 + counts[0]] = 7;
}

static void churn(int rounds)
{
    volatile float x = 0.1f;
    for (int i = 0; i < rounds; i++) /* churn */
        x = x * x + 0.25f;
}

void work(const int *rounds)
{
    churn(*rounds);
}

void sparse_rows(void)
{
    for (int row = _MYID; row < ROWS; row += 64)
        churn(row_starts[row + 1] - row_starts[row]);
}
#else
#include <fcntl.h>
#include <math.h>
#include <mpi.h>
#include <stdarg.h>
#include <unistd.h>

DECLARE(count);
DECLARE(count_in_place);
DECLARE(work);
DECLARE(sparse_rows);

#define RUN(kernel, job) (athread_spawn(kernel, job), athread_join())

static int rank, ranks;
static char text[64], name[64];

/* ---- Each of these returns the number that it is given. ---- */

static void print(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
}

static int by_string(int number)
{
    char copy[64];
    sprintf(text, "n = %d", number);
    strcpy(copy, text);
    return atoi(strchr(copy, '=') + 1);
}

static int by_list(int number)
{
    int read = 0;
    print("%d", number);
    sscanf(text, "%d", &read);
    return read;
}

static int by_whole_part(int number)
{
    double whole;
    modf(number + 0.5, &whole);
    return (int)whole;
}

static int by_text_file(int number)
{
    int read = 0;
    FILE *file = fopen(name, "w");
    fprintf(file, "%d\n", number);
    fclose(file);
    file = fopen(name, "r");
    fscanf(file, "%d", &read);
    fclose(file);
    return read;
}

static int by_binary_file(int number)
{
    int read = 0, file = open(name, O_RDWR | O_CREAT, 0600);
    if (write(file, &number, sizeof number) != sizeof number ||
        pread(file, &read, sizeof read, 0) != sizeof read)
        abort();
    close(file);
    return read;
}

static int by_mpi_file(int number)
{
    int read = 0;
    MPI_File file;
    MPI_File_open(MPI_COMM_WORLD, "shared.bin", MPI_MODE_RDWR | MPI_MODE_CREATE, MPI_INFO_NULL, &file);
    MPI_File_write_at_all(file, rank * sizeof number, &number, 1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_read_at(file, rank * sizeof number, &read, 1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
    return read;
}

static int by_sum(int number)
{
    MPI_Allreduce(MPI_IN_PLACE, &number, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    return number / ranks;
}

static const struct {
    const char *name;
    int (*pass)(int number);
} ways[] = {{"string", by_string},
            {"list", by_list},
            {"whole_part", by_whole_part},
            {"text_file", by_text_file},
            {"mpi_file", by_mpi_file},
            {"binary_file", by_binary_file},
            {"sum", by_sum}};

/* ---- Whole programs ---- */

static int compare(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

static void sort(void)
{
    int *keys = malloc(1 << 21);
    for (int i = 0; i < 3000; i++)
        keys[i] = rand() % 1000;
    MPI_Barrier(MPI_COMM_WORLD);
    qsort(keys, 3000, sizeof *keys, compare); /* sort */
}

/* Only the last rank's count is a kernel's. */
static void gather(void)
{
    int *counts = malloc(ranks * sizeof(int)), *starts = malloc(ranks * sizeof(int));
    for (int i = 0; i < ranks; i++) {
        counts[i] = 7;
        starts[i] = 8 * i;
    }
    RUN(count, NULL);
    counts[ranks - 1] = found;
    char own[8] = {0}, *all = malloc(8 * ranks);
    MPI_Allgatherv(own, 7, MPI_CHAR, all, counts, starts, MPI_CHAR, MPI_COMM_WORLD); /* gather */
}

/* Each rank's kernel writes another word. */
static void own_place(void)
{
    int counts[65] = {rank % 64};
    RUN(count_in_place, counts);
    if (counts[1 + rank % 64] == 7)
        usleep(rank == 5 ? 1000 : 1);
}

/* Rank 0 hands out tasks of three sizes to whoever is through. */
static void farm(void)
{
    int rounds = 0;
    MPI_Status status;
    for (int task = 0; rank == 0 && task < 4 * ranks + ranks - 1; task++) {
        MPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &status);
        rounds = task < 4 * ranks ? 1000 << task % 3 : 0;
        MPI_Send(&rounds, 1, MPI_INT, status.MPI_SOURCE, 0, MPI_COMM_WORLD);
    }
    while (rank > 0) {
        MPI_Sendrecv(NULL, 0, MPI_INT, 0, 0, &rounds, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &status);
        if (rounds == 0)
            break;
        RUN(work, &rounds);
    }
}

/* A kernel's count is printed and logged, and the next size is read from another file. */
static void log_and_read(void)
{
    int rounds = 0;
    RUN(count, NULL);
    snprintf(text, sizeof text, "found %d", found);
    FILE *file = fopen(name, "w");
    if (fputs(text, file) < 0 || fwrite(&found, sizeof found, 1, file) != 1 || fclose(file) != 0)
        abort();
    file = fopen("sizes.txt", "r");
    for (int line = 0; line <= rank; line++)
        fgets(text, sizeof text, file);
    fclose(file);
    sscanf(text, "%d", &rounds);
    RUN(work, &rounds);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    athread_init();
    sprintf(name, "rank-%d", rank);
    for (unsigned way = 0; way < sizeof ways / sizeof *ways; way++) {
        if (!ASKED(ways[way].name))
            continue;
        RUN(count, NULL);
        if (argc > 2)
            found = 7;
        if (ways[way].pass(found) == 7) /* passed */
            usleep(1000);
    }
    if (ASKED("sort"))
        sort();
    if (ASKED("gather"))
        gather();
    if (ASKED("own_place"))
        own_place();
    if (ASKED("farm"))
        farm();
    if (ASKED("log_and_read"))
        log_and_read();
    if (ASKED("sparse_rows")) {
        for (int row = 0; row < ROWS; row++)
            row_starts[row + 1] = row_starts[row] + (rank == 5 ? 100 : 10);
        RUN(sparse_rows, NULL);
    }
    MPI_Finalize();
    return 0;
}
#endif
