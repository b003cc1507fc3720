/* Main memory under --timing-only: the large blocks, which the ranks share, and which bytes are uncomputed.
 */
#pragma once

#include "athread/timing-only/state.h"

/* A large block of the heap, or a large global. It has the same address on every rank that has it. */
typedef struct {
    char *begin;
    gsize room;
    const TsProgramSite *site;  /* that allocates it; NULL for a global */
    const TsProgramRank *first; /* to have it. Until a second comes, its values are right */
    gboolean is_uncomputed;
    gboolean is_hollow; /* so large that transfers leave it empty, and the host need not hold it */
} TsSharedBlock;

/* Before any rank runs. `rank` has the program loaded. */
void ts_shared_open(const TsProgramRank *rank);
/* The block in which an address lies, or NULL. */
TsSharedBlock *ts_shared_find(const TsTimingOnly *timing, gconstpointer address);

/* ---- For the heap. The questions, and the copy, may be made without --timing-only too. ---- */

/* Whether such a request gets a large block. */
gboolean ts_shared_takes(const TsProgramRank *rank, gsize alignment, gsize bytes);
/* A block from this line, of about this size, that the rank does not have yet. */
TsSharedBlock *ts_shared_borrow(const TsProcessor *self, gsize bytes);
/* What the rank asked for when it borrowed the block at this address; 0 if it has no such block. */
gsize ts_shared_loan_bytes(const TsProgramRank *rank, gconstpointer address);
void ts_shared_return(const TsProgramRank *rank, gconstpointer address);
/* As realloc() does. */
void ts_shared_copy(const TsProgramRank *rank, char *to, const char *from, gsize bytes);

/* Whether the host must really copy into, or fill, so many bytes here. Rank 0 keeps a block's values typical.
 */
gboolean ts_shared_is_worth_filling(const TsProgramRank *rank, gconstpointer address, gsize bytes);
/* Makes all the large blocks that the rank has uncomputed. */
void ts_shared_spoil(const TsProgramRank *rank);

/* ---- Uncomputed bytes. A large block is so as a whole, and for good. ---- */

/* Whether any of these bytes is. */
gboolean ts_is_uncomputed(const TsProgramRank *rank, gconstpointer address, gsize bytes);
void ts_set_uncomputed(const TsProgramRank *rank, gconstpointer address, gsize bytes, gboolean uncomputed);
/* After a copy: each byte is as its source is. */
void ts_copy_uncomputed(const TsProgramRank *rank, const char *to, const char *from, gsize bytes);
