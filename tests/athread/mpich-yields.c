/* Linked into the programs that MPICH runs. Its ranks wait by spinning, so where there are more ranks than
 * cores each message would take a whole time slice. A timer makes them take turns. */
#include <mpi.h>
#include <sched.h>
#include <signal.h>
#include <stddef.h>
#include <sys/time.h>

#define TURN_US 100

static void yield(int number)
{
    (void)number;
    sched_yield();
}

int MPI_Init(int *argc, char ***argv)
{
    int result = PMPI_Init(argc, argv);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = yield, .sa_flags = SA_RESTART}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, TURN_US}, {0, TURN_US}}, NULL);
    return result;
}

int MPI_Finalize(void)
{
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 0}}, NULL);
    return PMPI_Finalize();
}
