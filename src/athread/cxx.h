/* The runtime's side of C++: new and delete, uncaught exceptions, and what would make runs differ. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef struct TsExecution TsExecution;

/* Before any rank runs, and after the engine has put in its own handler of uncaught exceptions. */
void ts_cxx_open(TsExecution *execution);

/* The host's library also allocates and frees for the program, as when getline() lengthens a string. The
 * simulator's own operators tell of each block. */
void ts_cxx_note_new(gpointer block);
/* TRUE if the block is the program's, which has then been freed. */
gboolean ts_cxx_take_delete(gpointer block);

G_END_DECLS
