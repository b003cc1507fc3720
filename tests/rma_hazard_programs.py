"""Makers of cases for hazard_programs.py, with the SW26010-Pro's transfers."""

from hazard_programs import ARRAYS, BOUNDS, FLIGHT, RACE, UNWRITTEN, Case, Draw, Makers, plants, when

RMA_MAKERS: Makers = []
REMOTE_RACE = "/* race in LDM */"
BARRIER = "CRTS_ssync_array();"

RMA_HELPERS = """\
#include <crts.h>
__thread_local volatile int unrelated;
static void idle(int rounds)
{
    for (int i = 0; i < rounds / 50; i++)
        unrelated++;
}
"""


def start(draw: Draw) -> str:
    """Gives each CPE a full buffer `a`, an empty one `b`, two reply words and two neighbours."""
    step = draw.choice([1, 8, 27])
    words = draw.choice(["crts_rply_t", "athread_rply_t", "static __thread_local crts_rply_t"])
    return f"""{draw.buffer("a")}
        {draw.buffer("b")}
        {words} sent, came;
        int next = (CRTS_tid + {step}) % 64, last = (CRTS_tid + 64 - {step}) % 64, bytes = $N * sizeof *a;
        CRTS_dma_get(a, @in[CRTS_tid], bytes);
        sent = came = 0;"""


def wait(draw: Draw, word: str, count: str) -> str:
    return draw.choice([f"CRTS_rma_wait_value(&{word}, {count});", f"while ({word} < {count}) continue;"])


def use(draw: Draw, name: str = "b") -> str:
    return draw.choice(
        [f"CRTS_dma_put(@out[CRTS_tid], {name}, bytes);", f"unrelated = {name}[{draw.randrange(16)}] > 0;"]
    )


@plants("no remote wait", "no local wait", "barrier for a wait", "beyond the buffer", into=RMA_MAKERS)
def shift(draw: Draw, hazard: str) -> Case:
    beyond = when(hazard == "beyond the buffer", " + 1")
    early = hazard in ("no remote wait", "barrier for a wait")
    kernel = f"""{start(draw)}
        {when(early or bool(beyond), "CRTS_dma_get(b, @in[0], bytes);")}
        {BARRIER}
        {draw.delay()}
        CRTS_rma_iput(a, &sent, bytes, next, b{beyond}, &came); {when(bool(beyond), BOUNDS)}
        {when(hazard == "no local wait", f"a[1] = a[2] + 1; {FLIGHT}")}
        {wait(draw, "sent", "1")}
        {when(hazard == "barrier for a wait", BARRIER)}
        {draw.delay()}
        {when(early, f"{use(draw)} {when(hazard == 'no remote wait', REMOTE_RACE, FLIGHT)}")}
        {wait(draw, "came", "1")}
        {when(not beyond, "a[0] = b[1];")}
        {when(not beyond, use(draw, "a"))}
        {BARRIER}"""
    return Case(kernel, shared=ARRAYS)


@plants("still being read", "late reset", "two senders", "DMA into it", into=RMA_MAKERS)
def rounds(draw: Draw, hazard: str) -> Case:
    """Only CPE $who has the mistake, and only in the second round."""
    mistakes = {
        "still being read": use(draw),
        "late reset": "came = 1;",
        "two senders": "CRTS_rma_put(a, bytes, last, b, &came);",
        "DMA into it": "CRTS_dma_get(b, @in[0], bytes);",
    }
    mistake = f"if (round == 2 && CRTS_tid == $who) {mistakes.get(hazard)} {REMOTE_RACE}"
    # A reset that comes after the reply would lose it, and the run would hang.
    delay = when(hazard == "late reset", "if (CRTS_tid != $who) idle(3000);", draw.delay())
    kernel = f"""{start(draw)}
        for (int round = 1; round <= 2; round++) {{
        {BARRIER}
        {when(bool(hazard), mistake)}
        {delay}
        CRTS_rma_put(a, bytes, next, b, &came);
        {wait(draw, "came", "round")}
        {when(hazard != "two senders", use(draw))}
        }}
        CRTS_rma_barrier();
        {BARRIER}"""
    return Case(kernel, shared=ARRAYS)


@plants("written during the get", "no wait for the get", "nothing to get", into=RMA_MAKERS)
def fetch(draw: Draw, hazard: str) -> Case:
    """The CPE that is read may learn of the end from its own reply, or from a barrier."""
    source = when(hazard == "nothing to get", "c", "a")
    kernel = f"""{start(draw)}
        {draw.buffer("c")}
        {BARRIER}
        {draw.delay()}
        CRTS_rma_iget(b, &sent, bytes, next, {source}, &came); {when(source == "c", UNWRITTEN)}
        {when(hazard == "no wait for the get", f"{use(draw)} {FLIGHT}")}
        {wait(draw, "sent", "1")}
        {when(hazard == "written during the get", f"a[3] = b[0]; {REMOTE_RACE}")}
        {draw.choice([BARRIER, wait(draw, "came", "1")])}
        a[2] = b[2];
        {use(draw, "a")}"""
    return Case(kernel, shared=ARRAYS)


@plants("half of the count", into=RMA_MAKERS)
def halo(draw: Draw, hazard: str) -> Case:
    """Two senders raise one word."""
    kernel = f"""{start(draw)}
        {BARRIER}
        {draw.delay()}
        CRTS_rma_iput(a, &sent, bytes / 2, next, b, &came);
        CRTS_rma_iput(a, &sent, bytes / 2, last, b + $N / 2, &came);
        {when(bool(hazard), BARRIER)}
        {wait(draw, "came", when(bool(hazard), "1", "2"))}
        unrelated = b[0] > b[$N - 1]; {when(bool(hazard), FLIGHT)}
        {wait(draw, "came", "2")}
        {wait(draw, "sent", "2")}"""
    return Case(kernel, shared=ARRAYS)


@plants("one too far", into=RMA_MAKERS)
def pipeline(draw: Draw, hazard: str) -> Case:
    """One sender's puts arrive in order, so a part of the count is enough."""
    kernel = f"""{start(draw)}
        {BARRIER}
        {draw.delay()}
        for (int part = 0; part < 4; part++)
        CRTS_rma_iput(a + part, &sent, sizeof *a, next, b + part, &came);
        {when(bool(hazard) or draw.random() < 0.5, BARRIER)}
        for (int part = 0; part < 3; part++) {{
        {wait(draw, "came", "part + 1")}
        unrelated = b[part{when(bool(hazard), " + 1")}] > 0; {when(bool(hazard), FLIGHT)}
        }}
        {wait(draw, "came", "4")}
        {wait(draw, "sent", "4")}"""
    return Case(kernel, shared=ARRAYS)


@plants("no wait for the broadcast", into=RMA_MAKERS)
def broadcast(draw: Draw, hazard: str) -> Case:
    sender, call = draw.choice(
        [
            ("CRTS_tid == $who", "CRTS_rma_ibcast(b, a, &sent, bytes, &came)"),
            ("CRTS_cid == $who % 8", "CRTS_rma_row_bcast(b, a, bytes, &came)"),
            ("CRTS_rid == $who % 8", "CRTS_rma_col_ibcast(b, a, bytes, &sent, &came)"),
            ("CRTS_cid == $who % 8", "CRTS_dma_row_ibcast(b, @in[0], bytes, &came)"),
            ("CRTS_rid == $who % 8", "CRTS_dma_col_ibcast(b, @in[0], bytes, &came)"),
        ]
    )
    kernel = f"""{start(draw)}
        {BARRIER}
        {draw.delay()}
        if ({sender}) {call};
        {when(bool(hazard), BARRIER)}
        {when(bool(hazard), f"{use(draw)} {FLIGHT}")}
        {wait(draw, "came", "1")}
        {use(draw)}
        a[0] = b[0];
        {use(draw, "a")}"""
    return Case(kernel, shared=ARRAYS)


@plants("flag before the data", into=RMA_MAKERS)
def flag(draw: Draw, hazard: str) -> Case:
    """The receiver watches a word of data, and no reply."""
    kernel = f"""{start(draw)}
        volatile int ready = 0, one = 1;
        {BARRIER}
        {draw.delay()}
        CRTS_rma_put(a, bytes, next, b, &came);
        {when(not hazard, "CRTS_rma_barrier();")}
        CRTS_rma_put(&one, sizeof one, next, &ready, &sent);
        while (!ready) continue;
        {use(draw)} {when(bool(hazard), FLIGHT)}
        {wait(draw, "came", "1")}"""
    return Case(kernel, shared=ARRAYS)


@plants("outside the lock", "before the MPE's barrier", into=RMA_MAKERS)
def meeting(draw: Draw, hazard: str) -> Case:
    kernel = f"""{start(draw)}
        {draw.delay()}
        CRTS_smutex_lock_array();
        CRTS_dma_get(b, @out[0], bytes);
        CRTS_dma_put(@out[0], b, bytes);
        CRTS_smutex_unlock_array();
        {when(hazard == "outside the lock", f"CRTS_dma_get(b, @out[0], bytes); {RACE}")}
        CRTS_ssync_master_array();"""
    host = f"""athread_spawn(@kernel, 0);
        {when(hazard == "before the MPE's barrier", f"total += @out[0][1]; {RACE}")}
        CRTS_sync_master_array();
        total += @out[0][2];
        athread_join();"""
    return Case(kernel, host, ARRAYS)
