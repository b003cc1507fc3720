"""Random athread programs for --check: right kernels, and the same kernels with a hazard planted in them.

A program is a list of cases. Each is a kernel and the host code around it, in which @ stands for the case's
own prefix. The line of a planted hazard ends in a comment that names the kind of finding.
"""

import random
import re
from dataclasses import dataclass
from string import Template
from typing import Callable

FLIGHT, RACE = "/* buffer in flight */", "/* race in main memory */"
BOUNDS, UNWRITTEN, LEFT = "/* out of bounds */", "/* unwritten LDM */", "/* message left in a queue */"
BUFFERING = "/* relies on buffering */"
MARK = re.compile(r"/\* ([\w ]+) \*/$")
RUN = "athread_spawn(@kernel, 0);\nathread_join();"
BARRIER = "athread_syn(ARRAY_SCOPE, 0xffff);"

HELPERS = """\
#include <dma.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
__thread_local volatile int reply, unrelated;
static inline void get(const volatile void *memory, volatile void *ldm, int bytes)
{
    reply = 0;
    athread_get(PE_MODE, memory, ldm, bytes, &reply, 0, 0, 0);
}
static inline void put(volatile void *memory, const volatile void *ldm, int bytes)
{
    reply = 0;
    athread_put(PE_MODE, ldm, memory, bytes, &reply, 0, 0);
}
static inline void finish(void)
{
    dma_wait(&reply, 1);
}
static void idle(int rounds)
{
    for (int i = 0; i < rounds; i++)
        unrelated++;
}
"""


@dataclass
class Case:
    kernel: str
    host: str = RUN
    shared: str = ""  # variables of main memory
    local: str = ""  # those of the LDM, and functions of the CPEs


class Draw(random.Random):
    """The choices of one case. Its templates have $T for a type, $N for a length and $who for a CPE."""

    def __init__(self, seed: str) -> None:
        super().__init__(seed)
        self.names = {
            "T": self.choice(["float", "double", "int"]),
            "N": str(self.choice([16, 24, 32, 64])),
            "who": str(self.randrange(1, 64)),
        }
        self.local: list[str] = []
        self.frees: list[str] = []

    def buffer(self, name: str, element: str = "$T", storage: str = "") -> str:
        """Declares $N elements in the LDM."""
        storage = storage or self.choice(["static", "stack", "block", "global block"])
        if storage == "static":
            self.local.append(f"__thread_local {element} @{name}[$N];")
            return f"{element} *{name} = @{name};"
        if storage == "stack":
            return f"{element} {name}[$N];"
        self.frees.append(f"ldm_free({name}, $N * sizeof *{name});")
        if storage == "block":
            return f"{element} *{name} = ldm_malloc($N * sizeof *{name});"
        self.local.append(f"__thread_local {element} *@{name};")
        return f"@{name} = ldm_malloc($N * sizeof *@{name});\n{element} *{name} = @{name};"

    def wait(self) -> str:
        return self.choice(["finish();", "while (reply != 1) continue;", "while (!reply);"])

    def delay(self) -> str:
        """So that a hazard is not left to show itself by its timing."""
        return self.choice(["", "idle(300 * _MYID);", "idle(300 * (63 - _MYID));"])

    def noise(self) -> str:
        """The MPE uses a volatile that has nothing to do with the CPEs."""
        return self.choice(["", "{ volatile int ticks = 0; ticks = ticks + 1; }", "progress = 1;"])


ARRAYS = "$T @in[64][$N], @out[64][$N];"
Maker = Callable[[Draw, str], Case]
Makers = list[tuple[Maker, tuple[str, ...]]]
MAKERS: Makers = []


def plants(*hazards: str, into: Makers = MAKERS) -> Callable[[Maker], Maker]:
    """Lists a maker of cases, which is given one of these hazards, or "" for a right kernel."""

    def register(maker: Maker) -> Maker:
        into.append((maker, hazards))
        return maker

    return register


def when(condition: bool, text: str, otherwise: str = "") -> str:
    return text if condition else otherwise


# ---- LDM ----


@plants("read before the wait", "write before the wait", "short fetch", "beyond a buffer", "before a block")
def tile(draw: Draw, hazard: str) -> Case:
    draw.names["T"] = "float" if hazard == "short fetch" else draw.names["T"]
    fetched = when(hazard == "short fetch", f"($N - {draw.randint(1, 3)})", "$N")
    mark = {"read before the wait": FLIGHT, "short fetch": UNWRITTEN}.get(hazard, "")
    storage = when(hazard == "before a block", draw.choice(["block", "global block"]))
    kernel = f"""{draw.buffer("a", storage=storage)}
        {draw.buffer("b")}
        get(@in[_MYID], a, {fetched} * sizeof *a);
        {when(hazard == "read before the wait", draw.delay(), draw.wait())}
        for (int i = 0; i < $N + zero; i++)
            b[i] = a[i] * 2; {mark}
        finish();
        {when(hazard == "beyond a buffer", f"b[0] = a[$N + zero]; {BOUNDS}")}
        {when(hazard == "before a block", f"b[0] = a[zero - 1]; {BOUNDS}")}
        put(@out[_MYID], b, $N * sizeof *b);
        {when(hazard == "write before the wait", f"b[zero] = 1; {FLIGHT}")}
        {draw.wait()}"""
    return Case(kernel, shared=ARRAYS)


@plants("wait for one of two")
def two_gets(draw: Draw, hazard: str) -> Case:
    first, both = draw.choice(
        [("reply < 1", "reply < 2"), ("reply == 0", "reply != 2"), ("zero >= reply", "reply <= 1 + zero")]
    )
    kernel = f"""{draw.buffer("a")}
        {draw.buffer("b")}
        get(@in[_MYID], a, $N * sizeof *a);
        athread_get(PE_MODE, @in[0], b, $N * sizeof *b, &reply, 0, 0, 0);
        idle({draw.choice([0, 5000])});
        while ({first}) continue;
        @out[_MYID][0] = a[1];
        {when(not hazard, f"while ({both}) continue;")}
        @out[_MYID][1] = b[1]; {when(bool(hazard), FLIGHT)}
        while (reply != 2) continue;"""
    return Case(kernel, shared=ARRAYS)


@plants("barrier before a broadcast's wait")
def broadcast(draw: Draw, hazard: str) -> Case:
    kernel = f"""{draw.buffer("a")}
        {BARRIER}
        if (_MYID == 0) {{
            reply = 0;
            athread_get(BCAST_MODE, @in, a, $N * sizeof *a, &reply, 0xff, 0, 0);
            {when(not hazard, draw.wait())}
        }}
        {BARRIER}
        {draw.delay()}
        if (_MYID == 0)
            finish();
        @out[_MYID][0] = a[1]; {when(bool(hazard), FLIGHT)}"""
    return Case(kernel, shared=ARRAYS)


@plants()
def moved_pointers(draw: Draw, hazard: str) -> Case:
    storage = draw.choice(["static", "stack", "block"])
    kernel = f"""{draw.buffer("a", storage=storage)}
        {draw.buffer("b", storage=storage)}
        $T *numbered = b - $N, *end = a + $N;
        for (int i = $N; i < 2 * $N + zero; i++)
            numbered[i] = i;
        for (int i = 1; i <= $N + zero; i++)
            end[-i] = b[i - 1];
        put(@out[_MYID], a, $N * sizeof *a);
        finish();"""
    return Case(kernel, shared=ARRAYS)


@plants("unwritten factor")
def invariant(draw: Draw, hazard: str) -> Case:
    """A value that a loop may keep in a register, and that only some CPEs have and use."""
    kernel = f"""if (_MYID == $who{when(bool(hazard), " + 64")})
            @factors[3] = @in[0][0];
        {BARRIER}
        for (int i = 0; i < $N + zero; i++)
            if (@owner[i] + $who == _MYID)
                @factors[3] += i; {when(bool(hazard), UNWRITTEN)}"""
    return Case(kernel, shared=ARRAYS + " int @owner[$N];", local="__thread_local $T @factors[$N];")


@plants("short load")
def lanes(draw: Draw, hazard: str) -> Case:
    draw.names["T"], vector = draw.choice([("float", "floatv4"), ("double", "doublev4")])
    fill = draw.choice(
        [
            "for (int l = 0; l < 4 + zero; l++)\n@v[1][l] = l;",
            "@v[1][0] = 1;\nidle(1);\n@v[1][1] = 2;\n@v[1][2] = 3;\nidle(1);\n@v[1][3] = 4;",
            "\nidle(1);\n".join(f"@v[1] = simd_vinsf{lane}(1, @v[1]);" for lane in range(4)),
        ]
    )
    kernel = f"""{draw.buffer("a")}
        {vector} loaded;
        {fill}
        get(@in[_MYID], a, {when(bool(hazard), str(draw.randint(1, 3)), "4")} * sizeof *a);
        finish();
        @out[_MYID][4] = (*({vector} *)a)[0];
        idle(1);
        simd_load(loaded, a); {when(bool(hazard), UNWRITTEN)}
        loaded += @v[1];
        @out[_MYID][0] = loaded[0] + loaded[1] + loaded[2] + loaded[3];"""
    return Case(kernel, shared=ARRAYS, local=f"__thread_local {vector} @v[4];")


@plants("unset member")
def structures(draw: Draw, hazard: str) -> Case:
    """Padding, bit-fields, and a member that is never set, in structures that are copied whole."""
    draw.names["N"] = "4"
    members = ["double weight;", "char tag;", "unsigned low : 3, high : 9;", "int spare;", "short count;"]
    draw.shuffle(members)
    copy = draw.choice(["for (int i = 0; i < $N + zero; i++)\nb[i] = a[i];", "memcpy(b, a, $N * sizeof *a);"])
    if hazard:
        copy = "memcpy(b, a, ($N + zero) * sizeof *a);"
    kernel = f"""{draw.buffer("a", "struct @item")}
        {draw.buffer("b", "struct @item")}
        for (int i = 0; i < $N + zero; i++) {{
            a[i].low = i;
            a[i].weight = i;
            a[i].high = 1;
            a[i].tag = a[i].count = 2;
        }}
        {copy}
        put(@items[_MYID], b, $N * sizeof *b);
        finish();
        struct @pair pair;
        pair.first = b[zero].high;
        @out[_MYID][0] = @first_of(pair);
        {when(bool(hazard), f"@out[_MYID][1] = b[zero].spare; {UNWRITTEN}")}"""
    return Case(
        kernel,
        shared=f"{ARRAYS} struct @item {{ {' '.join(members)} }} @items[64][$N];",
        local="""struct @pair { double first; int second; };
            __attribute__((noinline)) double @first_of(struct @pair pair) { return pair.first; }""",
    )


@plants("short source")
def block_copy(draw: Draw, hazard: str) -> Case:
    kernel = f"""{draw.buffer("a")}
        {draw.buffer("b")}
        get(@in[_MYID], a, ($N - {when(bool(hazard), str(draw.randint(1, 3)), "0")}) * sizeof *a);
        finish();
        memcpy(b, a, $N * sizeof *a); {when(bool(hazard), UNWRITTEN)}
        put(@out[_MYID], b, $N * sizeof *b);
        finish();"""
    return Case(kernel, shared=ARRAYS)


@plants("sprintf beyond a buffer")
def library(draw: Draw, hazard: str) -> Case:
    draw.names["N"] = "16"
    kernel = f"""double whole;
        int quotient, exponent, number;
        unsigned long count;
        {draw.buffer("text", "char")}
        if (_MYID == $who) {{
            double sum = modf(2.5 + zero, &whole) + remquo(7 + zero, 2, &quotient) + frexp(zero, &exponent);
            penv_slave2_put_count(&count);
            sprintf(text, "%0*d", {when(bool(hazard), "16", "15")} + zero, 7); {when(bool(hazard), BOUNDS)}
            text[15] = 0;
            sscanf(text, "%d", &number);
            @out[0][0] = sum + whole + quotient + exponent + count + number + text[3];
        }}"""
    return Case(kernel, shared=ARRAYS)


# ---- Among the CPEs ----


@plants("two owners")
def owners(draw: Draw, hazard: str) -> Case:
    kernel = f"""{draw.buffer("owner", "int")}
        get(@owners, owner, sizeof @owners);
        finish();
        for (int i = 0; i < $N + zero; i++)
            if (owner[i] == _MYID)
                @total++; {when(bool(hazard), RACE)}
        if (_MYID == $who)
            @own = 1;
        @out[_MYID][0] = owner[0] == _MYID ? @own : @other;"""
    host = f"""for (int i = 0; i < $N; i++)
            @owners[i] = {when(bool(hazard), "i % 2 ? 0 : $who", "$who")};
        {RUN}"""
    return Case(kernel, host, ARRAYS + " int @owners[$N]; $T @total, @own, @other;")


@plants("no order", "signal too soon")
def handover(draw: Draw, hazard: str) -> Case:
    """CPE $who makes a value, which CPE 0 uses."""
    draw.names["who"] = str(draw.randrange(1, 8))
    signal, wait = draw.choice(
        [
            ("simd_putr(zero, 0);", "int message; simd_getr(message);"),
            ("athread_syn(ROW_SCOPE, 1 | 1 << $who);", "athread_syn(ROW_SCOPE, 1 | 1 << $who);"),
            ("@flag = 1;", "while (@flag == 0) continue;"),
            ("updt_addw(1, &@flag);", "while (@flag != 1) continue;"),
            ("@flag = 1;", "do { get(&@flag, seen, 4); finish(); } while (seen[0] == 0);"),
        ]
    )
    make = draw.choice(
        [
            "@out[0][1] = 5;",
            "for (int i = 0; i < $N; i++) a[i] = i;\nput(@out[0], a, $N * sizeof *a); finish();",
        ]
    )
    if hazard == "no order":
        signal, wait = "@flag = 1;", "idle(3000); @out[2][0] = @other_flag;"
    kernel = f"""{draw.buffer("a")}
        int seen[1];
        if (_MYID == $who) {{
            {when(hazard == "signal too soon", signal)}
            {make}
            {when(hazard != "signal too soon", signal)}
        }} else if (_MYID == 0) {{
            {wait}
            idle({draw.choice([0, 3000])});
            @out[1][0] = @out[0][1]; {when(bool(hazard), RACE)}
        }}"""
    return Case(kernel, shared=ARRAYS + " volatile int @flag, @other_flag;")


@plants("one flag for all")
def gathering(draw: Draw, hazard: str) -> Case:
    """CPE 0 sums what all have made. A flag that they all set tells it of only one."""
    signal, wait = draw.choice(
        [
            ("updt_addw(1, &@count);", "while (@count < 64) continue;"),
            ("@done[_MYID] = 1;", "for (int i = 0; i < 64; i++) while (!@done[i]) continue;"),
            ("while (@count != _MYID) continue;\n@count++;", "while (@count < 64) continue;"),
        ]
    )
    if hazard:
        signal, wait = "@count = 1;", "idle(30000); while (@count == 0) continue;"
    kernel = f"""@out[_MYID][0] = _MYID;
        {signal}
        if (_MYID == 0) {{
            {wait}
            for (int i = 0; i < 64; i++)
                @in[0][0] += @out[i][0]; {when(bool(hazard), RACE)}
        }}"""
    return Case(kernel, shared=ARRAYS + " volatile int @count, @done[64];")


@plants("volatile counter")
def counter(draw: Draw, hazard: str) -> Case:
    right = [
        "updt_addw(2, &@count);",
        "@out[atomic_inc1_w(&@count)][0] = 1;",
        "@count = 1;",
        "int ticket = atomic_inc1_w(&@next);\nwhile (@serving != ticket) continue;\n@count++;\n@serving++;",
    ]
    wrong = ["@count++;", "@sum += 1;", "int old = @count; @count = old + 1; @out[_MYID][0] = old;"]
    kernel = f"{draw.delay()}\n" + (f"{draw.choice(wrong)} {RACE}" if hazard else draw.choice(right))
    return Case(kernel, shared=ARRAYS + " volatile int @count, @next, @serving; volatile $T @sum;")


@plants("untaken message")
def messages(draw: Draw, hazard: str) -> Case:
    kernel = f"""intv8 message;
        message[0] = _MYID;
        if (_COL == 0)
            simd_putr(message, 1); {when(bool(hazard), LEFT)}
        if (_COL == 1{when(bool(hazard), " && _ROW > 0")})
            simd_getr(message);"""
    return Case(kernel)


# ---- The MPE and main memory ----

EARLY_USES = {
    "load before the join": "total += @result[5];",
    "store before the join": "@in[5][0] = 1;",
    "local before the join": "total += local;",
    "fwrite before the join": "fwrite(@result, sizeof *@result, 64, nowhere);",
    "memcmp before the join": "total += memcmp(@result, @out, 64 * sizeof *@result + zero) == 0;",
    "MPI before the join": "MPI_Allreduce(@result, @out, 64, MPI_INT, MPI_SUM, MPI_COMM_WORLD);",
    "free before the join": "free(@result); @result_is_free = 1;",
}


@plants(*EARLY_USES)
def overlap(draw: Draw, hazard: str) -> Case:
    """The MPE uses what the CPEs use: after the join, after their flags, or too soon."""
    signal, wait = draw.choice(
        [
            ("", "athread_join();"),
            ("", "while (athread_idle() == 0) continue;"),
            ("updt_addw(1, &@count);", "while (@count < 64) continue;"),
            (f"{BARRIER}\nif (_MYID == 0) @count = 1;", "while (@count == 0) continue;"),
            (
                "int one = 1; put(&@done[_MYID], &one, 4); finish();",
                "for (int i = 0; i < 64; i++) { while (@done[i] == 0) continue; @done[i] = 0; }",
            ),
        ]
    )
    kernel = f"""{draw.buffer("a")}
        $T *result = @result;
        get(@in[_MYID], a, $N * sizeof *a);
        finish();
        {draw.choice(["result[_MYID] = a[0];", "put(&result[_MYID], a, sizeof *a); finish();"])}
        if (_MYID == $who)
            *(int *)argument = 1;
        {signal}"""
    host = f"""int local = 0;
        @result = calloc(64, sizeof *@result);
        athread_spawn(@kernel, &local);
        {draw.noise()}
        {when(not hazard, wait)}
        {EARLY_USES[hazard or draw.choice(list(EARLY_USES))]} {when(bool(hazard), RACE)}
        athread_join();
        if (!@result_is_free)
            free(@result);"""
    return Case(kernel, host, ARRAYS + " $T *@result; int @result_is_free; volatile int @count, @done[64];")


@plants("order after its flag")
def mailbox(draw: Draw, hazard: str) -> Case:
    kernel = f"""for (int round = 1; round <= 2; round++) {{
            if (_MYID == 0)
                while (@step != round) continue;
            {BARRIER}
            @out[_MYID][round] = @order;
            {BARRIER}
            if (_MYID == 0)
                @step = 0;
        }}"""
    host = f"""athread_spawn(@kernel, 0);
        for (int round = 1; round <= 2; round++) {{
            {when(bool(hazard), "@step = round;")}
            @order = round; {when(bool(hazard), RACE)}
            {when(not hazard, "@step = round;")}
            while (@step != 0) continue;
            total += @out[$who][round];
        }}
        athread_join();"""
    return Case(kernel, host, ARRAYS + " int @order; volatile int @step;")


@plants("CPE beyond a block", "MPE beyond a block", "CPE beyond a global", "DMA beyond MPI's block")
def labels(draw: Draw, hazard: str) -> Case:
    by_mpi = hazard == "DMA beyond MPI's block"
    kernel = f"""$T *labels = @labels, *fixed = @fixed, pair[2] = {{1, 2}};
        if (_MYID == $who) {{
            for (int i = 0; i < $N + zero; i++)
                labels[i] = fixed[i];
            {when(hazard == "CPE beyond a block", f"labels[$N + zero] = 1; {BOUNDS}")}
            {when(hazard == "CPE beyond a global", f"labels[0] = fixed[$N + zero]; {BOUNDS}")}
            put(labels + $N - {when(by_mpi, "1", "2")}, pair, sizeof pair); {when(by_mpi, BOUNDS)}
            finish();
        }}"""
    allocate = "MPI_Alloc_mem($N * sizeof *@labels, MPI_INFO_NULL, &@labels);"
    host = f"""{when(by_mpi, allocate, "@labels = malloc($N * sizeof *@labels);")}
        {RUN}
        $T *numbered = @labels - 1;
        for (int i = 1; i <= $N + zero; i++)
            total += numbered[i];
        {when(hazard == "MPE beyond a block", f"@labels[$N + zero] = 1; {BOUNDS}")}
        {when(by_mpi, "MPI_Free_mem(@labels);", "free(@labels);")}"""
    return Case(kernel, host, "$T *@labels, @fixed[$N];")


@plants("load during MPI_Irecv", "store during MPI_Isend", "DMA during MPI_Irecv")
def halo(draw: Draw, hazard: str) -> Case:
    """A column is sent and another received, while the CPEs work on the rest."""
    first = when(hazard == "DMA during MPI_Irecv", "0", "2")
    kernel = f"""{draw.buffer("a")}
        get(&@in[_MYID][{first}], a, ($N - 2) * sizeof *a); {when(first == "0", FLIGHT)}
        finish();"""
    host = f"""MPI_Request requests[2];
        MPI_Datatype column;
        MPI_Type_vector(64, sizeof($T), $N * sizeof($T), MPI_BYTE, &column);
        MPI_Type_commit(&column);
        MPI_Irecv(&@in[0][0], 1, column, 0, 0, MPI_COMM_SELF, &requests[0]);
        MPI_Isend(&@in[0][1], 1, column, 0, 0, MPI_COMM_SELF, &requests[1]);
        total += @in[$who][1] + @in[$who][2];
        {when(hazard == "load during MPI_Irecv", f"total += @in[$who][0]; {FLIGHT}")}
        {when(hazard == "store during MPI_Isend", f"@in[$who][1] = 1; {FLIGHT}")}
        {RUN}
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        MPI_Type_free(&column);
        @in[$who][1] = @in[$who][0] + 1;"""
    return Case(kernel, host, ARRAYS)


@plants("both send first")
def exchange(draw: Draw, hazard: str) -> Case:
    send = "MPI_Send(@in, $N, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD);"
    receive = "MPI_Recv(@out, $N, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);"
    host = f"""int rank;
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
        {when(not hazard, f"if (rank == 1) {receive}")}
        {send} {when(bool(hazard), BUFFERING)}
        {when(not hazard, "if (rank == 0)")} {receive}"""
    return Case("", host, ARRAYS)


# ---- Programs ----


@dataclass
class Placed:
    name: str
    lines: range
    hazards: dict[int, str]  # by line, the kind of finding


def source_of(number: int, draw: Draw, case: Case) -> list[str]:
    frees = "\n".join(reversed(draw.frees))
    local = "\n".join([*draw.local, case.local])
    text = f"""{case.shared}
        #ifdef __sw_slave__
        {local}
        void @kernel(void *argument)
        {{
        {case.kernel}
        {frees}
        }}
        #else
        extern void SLAVE_FUN(@kernel)(void *);
        static void @host(void)
        {{
        {case.host}
        }}
        #endif"""
    text = Template(text.replace("@", f"case{number}_")).substitute(draw.names)
    return [line.strip() for line in text.splitlines() if line.strip()]


def generate(seed: int, makers: Makers = MAKERS, right_copies: int = 1) -> tuple[str, list[Placed]]:
    """A program for two ranks with every hazard once, among right kernels. It includes HELPERS as cpe.h."""
    plan = [(maker, hazard) for maker, hazards in makers for hazard in [""] * right_copies + list(hazards)]
    random.Random(seed).shuffle(plan)
    lines = ["#ifdef __sw_slave__", '#include "cpe.h"', "#else", "#include <athread.h>", "#include <mpi.h>"]
    lines += ["FILE *nowhere;", "#endif", "int zero;", "volatile int progress;", "double total;"]
    placed = []
    for number, (maker, hazard) in enumerate(plan):
        draw = Draw(f"{seed} {number}")
        source = source_of(number, draw, maker(draw, hazard))
        numbers = range(len(lines) + 1, len(lines) + 1 + len(source))
        marks = {line: match[1] for line, text in zip(numbers, source) if (match := MARK.search(text))}
        assert len(marks) == (hazard != "")
        placed.append(Placed(f"{maker.__name__}: {hazard or 'right'}", numbers, marks))
        lines += source
    lines += ["#ifndef __sw_slave__", "int main(int argc, char **argv)", "{", "MPI_Init(&argc, &argv);"]
    lines += ['nowhere = fopen("/dev/null", "w");', "athread_init();"]
    lines += [f"case{number}_host();" for number in range(len(plan))]
    lines += ["MPI_Finalize();", "return 0;", "}", "#endif"]
    return "\n".join(lines) + "\n", placed
