/* Each rank logs what it has waited for, and the logs are replayed as if no send were buffered. The run
 * itself is not disturbed, and keeps its times.
 *
 * A rank's progress is the number of waits that it has logged. A wait can be passed once another rank has
 * passed as many as it had when it posted the other end. A circle of waits is a deadlock. Only certain waits
 * are logged: after a test, or a receive from any rank, the program might have taken another path. */
#include "athread/mpi/buffering.h"

#include "athread/callers.h"
#include "athread/faults.h"

#define WAITS_BETWEEN_REPLAYS 1024
#define UNKNOWN G_MAXUINT64

struct TsMpiHandshake {
    gint64 sender, receiver;
    guint64 send_posted, receive_posted; /* the progress of each */
    gboolean is_buffered;
    const TsProgramPlace *place;
    const char *call;
};

typedef struct {
    gint64 rank;
    guint64 progress;
    TsMpiHandshake *sent; /* in place of those two */
} Wait;

struct TsMpiWaitLog {
    TsCollectiveObserver observer; /* its mark is the progress */
    TsProgramRank *rank;
    GQueue waits; /* that have not been passed */
    guint64 first_from_any;
    gboolean is_being_replayed;
};

static TsMpiWaitLog *log_of(const TsExecution *execution, gint64 rank)
{
    return execution->ranks[rank].mpi->wait_log;
}

/* ---- Replaying ---- */

static Wait next_wait(TsMpiWaitLog *log)
{
    const Wait *wait = g_queue_peek_head(&log->waits);
    return wait->sent != NULL ? (Wait){wait->sent->receiver, wait->sent->receive_posted, wait->sent} : *wait;
}

static void pass_wait(TsMpiWaitLog *log)
{
    g_autofree Wait *wait = g_queue_pop_head(&log->waits);
    g_clear_pointer(&wait->sent, g_rc_box_release);
}

static void report(TsMpiWaitLog *log, const char *why)
{
    const TsMpiHandshake *sent = next_wait(log).sent;
    ts_find_at(&log->rank->host, sent->place, "relies on buffering",
               "gets past %s to rank %d only because the message is short enough to be buffered: %s",
               sent->call, (int)sent->receiver, why);
    pass_wait(log);
}

/* Blames a buffered send in the circle that begins at `first`. The run has got through it, so there is one.
 */
static void break_circle(GPtrArray *chain, const TsMpiWaitLog *first)
{
    guint place = 0;
    g_ptr_array_find(chain, first, &place);
    for (; place < chain->len; place++) {
        const TsMpiHandshake *sent = next_wait(chain->pdata[place]).sent;
        if (sent != NULL && sent->is_buffered) {
            report(
                chain->pdata[place],
                "its receive is posted only after this send has ended, so a longer one would deadlock; post "
                "the receive first with MPI_Irecv, or use MPI_Sendrecv");
            return;
        }
    }
    g_assert_not_reached();
}

static void shorten(GPtrArray *chain, guint length)
{
    while (chain->len > length)
        ((TsMpiWaitLog *)g_ptr_array_steal_index(chain, chain->len - 1))->is_being_replayed = FALSE;
}

/* Each log of the chain waits for the next. */
static void replay(TsMpiWaitLog *log, gboolean has_ended)
{
    g_autoptr(GPtrArray) chain = g_ptr_array_new();
    while (!g_queue_is_empty(&log->waits)) {
        if (chain->len == 0)
            g_ptr_array_add(chain, log);
        TsMpiWaitLog *last = chain->pdata[chain->len - 1];
        last->is_being_replayed = TRUE;
        Wait wait = next_wait(last);
        if (wait.progress == UNKNOWN && !has_ended)
            break;
        TsMpiWaitLog *other = log_of(log->rank->execution, wait.rank);
        if (wait.progress == UNKNOWN) {
            report(last, "that rank has not received it by MPI_Finalize");
            shorten(chain, chain->len - 1);
        } else if (other->observer.mark - other->waits.length >= wait.progress) {
            pass_wait(last);
            shorten(chain, chain->len - 1);
        } else if (other->is_being_replayed) {
            break_circle(chain, other);
            shorten(chain, 0);
        } else {
            g_ptr_array_add(chain, other);
        }
    }
    shorten(chain, 0);
}

/* ---- Logging ---- */

static void add_wait(TsMpiWaitLog *log, Wait wait)
{
    g_queue_push_tail(&log->waits, g_memdup2(&wait, sizeof wait));
    if (++log->observer.mark % WAITS_BETWEEN_REPLAYS == 0)
        replay(log, FALSE);
}

static void hear(TsCollectiveObserver *observer, gint64 rank, guint64 mark)
{
    add_wait((TsMpiWaitLog *)observer, (Wait){rank, mark});
}

void ts_mpi_buffering_open(TsProgramRank *rank)
{
    if (!rank->execution->settings.check)
        return;
    rank->mpi->wait_log = g_new(TsMpiWaitLog, 1);
    *rank->mpi->wait_log = (TsMpiWaitLog){.observer.heard = hear, .rank = rank, .first_from_any = UNKNOWN};
}

void ts_mpi_buffering_close(TsProgramRank *rank)
{
    TsExecution *execution = rank->execution;
    if (rank->mpi->wait_log == NULL)
        return;
    replay(rank->mpi->wait_log, FALSE);
    if (++execution->finalized_ranks == execution->system.count)
        for (gint64 id = 0; id < execution->system.count; id++)
            replay(log_of(execution, id), TRUE);
}

TsCollectiveObserver *ts_mpi_buffering_observer(TsProgramRank *rank)
{
    return (TsCollectiveObserver *)rank->mpi->wait_log;
}

TsMpiHandshake *ts_mpi_buffering_post_send(TsProgramRank *rank, gint64 to, gboolean is_buffered)
{
    const TsMpiWaitLog *log = rank->mpi->wait_log;
    if (log == NULL)
        return NULL;
    TsMpiHandshake *handshake = g_rc_box_new(TsMpiHandshake);
    *handshake = (TsMpiHandshake){.sender = rank->mpe->id,
                                  .receiver = to,
                                  .send_posted = log->observer.mark,
                                  .receive_posted = UNKNOWN,
                                  .is_buffered = is_buffered,
                                  .place = ts_place_of(&rank->host),
                                  .call = rank->mpi->call.name};
    return g_rc_box_acquire(handshake);
}

/* What a receive from any rank has got, an earlier one might have got instead. */
guint64 ts_mpi_buffering_post_receive(TsProgramRank *rank, gboolean is_from_any)
{
    TsMpiWaitLog *log = rank->mpi->wait_log;
    if (log == NULL)
        return 0;
    if (!is_from_any)
        return log->observer.mark;
    log->first_from_any = MIN(log->first_from_any, log->observer.mark);
    return log->first_from_any;
}

void ts_mpi_buffering_end_send(TsProgramRank *rank, TsMpiHandshake *handshake, gboolean was_awaited)
{
    if (handshake != NULL && was_awaited)
        add_wait(rank->mpi->wait_log, (Wait){.sent = handshake});
    else if (handshake != NULL)
        g_rc_box_release(handshake);
}

void ts_mpi_buffering_end_receive(TsProgramRank *rank, TsMpiHandshake *handshake, guint64 posted,
                                  gboolean was_awaited)
{
    if (handshake == NULL)
        return;
    handshake->receive_posted = posted;
    if (was_awaited)
        add_wait(rank->mpi->wait_log, (Wait){handshake->sender, handshake->send_posted});
    g_rc_box_release(handshake);
}

void ts_mpi_buffering_cancel(TsMpiHandshake *handshake)
{
    for (int end = 0; handshake != NULL && end < 2; end++)
        g_rc_box_release(handshake);
}
