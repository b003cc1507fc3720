/* Starts and ends a helper process, and carries whole messages over the socket between the two. */
#include "base/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/process.h"
#include "taihusim.h"

enum {
    INHERITED_SOCKET = 3
};

gboolean ts_channel_fork(TsChannel *channel, GError **error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        g_set_error(error, TS_ERROR, TS_ERROR_FAILED, "cannot start a process: %s", g_strerror(errno));
        return FALSE;
    }
    channel->pid = ts_fork(error);
    gboolean is_child = channel->pid == 0;
    channel->socket = ends[is_child];
    close(ends[!is_child]);
    if (channel->pid < 0)
        close(channel->socket);
    return channel->pid >= 0;
}

gboolean ts_channel_spawn(TsChannel *channel, const char *const *argv, GError **error)
{
    const int target = INHERITED_SOCKET;
    int ends[2] = {-1, -1};
    g_autoptr(GError) cause = NULL;
    GSpawnFlags flags = G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_SEARCH_PATH | G_SPAWN_CHILD_INHERITS_STDIN;
    gboolean started =
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 &&
        g_spawn_async_with_pipes_and_fds(NULL, argv, NULL, flags, NULL, NULL, -1, -1, -1, &ends[1], &target,
                                         1, &channel->pid, NULL, NULL, NULL, &cause);
    if (!started) {
        g_set_error(error, TS_ERROR, TS_ERROR_FAILED, "cannot start %s: %s", argv[0],
                    cause ? cause->message : g_strerror(errno));
        close(ends[0]);
    }
    close(ends[1]);
    channel->socket = ends[0];
    return started;
}

gboolean ts_channel_inherit(TsChannel *channel)
{
    struct ucred maker;
    socklen_t size = sizeof maker;
    *channel = (TsChannel){.socket = INHERITED_SOCKET};
    return getsockopt(channel->socket, SOL_SOCKET, SO_PEERCRED, &maker, &size) == 0 &&
           fcntl(channel->socket, F_SETFD, FD_CLOEXEC) == 0 && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0;
}

int ts_channel_close(TsChannel *channel)
{
    int status = 0;
    shutdown(channel->socket, SHUT_RDWR); /* a later child may hold a copy of this end */
    close(channel->socket);
    TEMP_FAILURE_RETRY(waitpid(channel->pid, &status, 0));
    return status;
}

gboolean ts_channel_write(const TsChannel *channel, gconstpointer data, gsize size)
{
    for (gsize done = 0; done < size;) {
        gssize count = send(channel->socket, (const char *)data + done, size - done, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR)
            return FALSE;
        done += MAX(count, 0);
    }
    return TRUE;
}

gboolean ts_channel_read(const TsChannel *channel, gpointer data, gsize size)
{
    for (gsize done = 0; done < size;) {
        gssize count = read(channel->socket, (char *)data + done, size - done);
        if (count == 0 || (count < 0 && errno != EINTR))
            return FALSE;
        done += MAX(count, 0);
    }
    return TRUE;
}

gboolean ts_channel_send(const TsChannel *channel, int kind, gconstpointer data, gsize size)
{
    gsize header[] = {kind, size};
    return ts_channel_write(channel, header, sizeof header) && ts_channel_write(channel, data, size);
}

gpointer ts_channel_receive(const TsChannel *channel, int *kind, gsize *size)
{
    gsize header[2] = {0};
    if (!ts_channel_read(channel, header, sizeof header))
        return NULL;
    g_autofree char *data = g_malloc0(header[1] + 1);
    if (!ts_channel_read(channel, data, header[1]))
        return NULL;
    *kind = (int)header[0];
    if (size != NULL)
        *size = header[1];
    return g_steal_pointer(&data);
}
