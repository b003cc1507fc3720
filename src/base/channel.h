/* A helper process, forked or executed, and framed messages to and from it. */
#pragma once

#include <glib.h>
#include <sys/types.h>

typedef struct {
    pid_t pid; /* 0 in the child */
    int socket;
} TsChannel;

/* Returns in both processes. The child dies with its parent. No OpenMP thread may have started. */
gboolean ts_channel_fork(TsChannel *channel, GError **error);
/* Executes a program, which any thread may do. The program then calls ts_channel_inherit(), which fails if it
 * was started otherwise, and after which it dies with the thread that started it. */
gboolean ts_channel_spawn(TsChannel *channel, const char *const *argv, GError **error);
gboolean ts_channel_inherit(TsChannel *channel);
/* Closes the parent's end and returns the child's wait status. */
int ts_channel_close(TsChannel *channel);

/* These return FALSE or NULL once the other end has gone. */
gboolean ts_channel_write(const TsChannel *channel, gconstpointer data, gsize size);
gboolean ts_channel_read(const TsChannel *channel, gpointer data, gsize size);
gboolean ts_channel_send(const TsChannel *channel, int kind, gconstpointer data, gsize size);
/* The payload is followed by a NUL. `size` may be NULL. */
gpointer ts_channel_receive(const TsChannel *channel, int *kind, gsize *size);
