/* Each rank is a process of its own. The ranks take turns between any two steps, and assert what they see. */
#define _GNU_SOURCE
#include <assert.h>
#include <errno.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/timeb.h>
#include <time.h>
#include <unistd.h>

int rank;

static void take_turns(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
}

/* The first numbers of glibc's rand(), and of POSIX's generator from a given seed. */
static void check_random(void)
{
    static char state[64];
    unsigned short seed[3] = {rank, 2, 3}, own[3] = {rank, 2, 3};
    assert(rand() == 1804289383);
    seed48(seed);
    take_turns();
    assert(rand() == 846930886 && lrand48() == nrand48(own));
    initstate(7 + rank, state, sizeof state);
    long first = random();
    initstate(7 + rank, state, sizeof state);
    take_turns();
    assert(random() == first && lrand48() == nrand48(own));
}

static void check_variables(void)
{
    setenv(rank == 0 ? "FIRST" : "SECOND", "1", 1);
    umask(rank);
    errno = 70 + rank;
    take_turns();
    assert(errno == 70 + rank && umask(022) == rank);
    assert((getenv("FIRST") != NULL) == (rank == 0) && (getenv("SECOND") != NULL) == (rank != 0));
}

/* Each block may take the address of the one before. */
static void check_blocks(void)
{
    for (int i = 0; i < 50; i++) {
        char *text = NULL, source[] = "a long line\n";
        size_t room = 0;
        FILE *file = fmemopen(source, strlen(source), "r");
        assert(getline(&text, &room, file) == 12 && strcmp(text, source) == 0);
        fclose(file);
        free(text);
        assert(asprintf(&text, "%*g", 1100, 0.5) == 1100 && strcmp(text + 1097, "0.5") == 0);
        free(text);
        void *volatile blocks[] = {strndup(source, 3), realpath(".", NULL), getcwd(NULL, 0), valloc(100)};
        for (int j = 0; j < 4; j++)
            free(blocks[j]);
    }
}

static void check_clocks(void)
{
    struct timeb before, after;
    struct timespec until = {.tv_sec = 200};
    ftime(&before);
    clock_nanosleep(CLOCK_MONOTONIC, 0, &(struct timespec){.tv_sec = 50}, NULL);
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
    ftime(&after);
    assert(after.time - before.time == 200);
}

static void on_end(int status, void *text)
{
    printf("%s %d\n", (char *)text, status);
}

__attribute__((destructor)) static void destroy(void)
{
    printf("destructor of %d\n", rank);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    check_random();
    check_variables();
    check_blocks();
    check_clocks();

    printf("before %d\n", rank);
    if (rank == 1) {
        assert(mkdir("below", 0777) == 0 && chdir("below") == 0);
        assert(freopen("out", "w", stdout) && freopen("errors", "w", stderr));
    }
    if (rank == 2)
        fclose(stdout);
    take_turns();
    assert((access("below", F_OK) == 0) == (rank != 1));
    printf("after %d\n", rank);
    on_exit(on_end, "handler");
    MPI_Finalize();
    if (rank == 1)
        sleep(1);
    return 0;
}
