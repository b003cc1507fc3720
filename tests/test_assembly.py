"""Assembly files and inline assembly: results against Python, and cycles against a count by hand."""

import math
import re
import shutil
import struct
from fractions import Fraction

import numpy as np
import pytest
from compiled import SOURCES, execute, line_of, needs_compiler, printed
from program import ROOT, refusal, taihusim

pytestmark = needs_compiler


def build(folder, *flags):
    for name in "written.c", "written.S":
        shutil.copy(SOURCES / name, folder)
    taihusim("env", "sh", "-c", "sw5cc -slave -c written.S && sw5ar cr libw.a written.o", cwd=folder)
    for side in "host", "slave":
        taihusim("cc", f"-{side}", *flags, "-c", "written.c", "-o", f"{side}.o", cwd=folder)
    taihusim("cc", "-hybrid", "host.o", "slave.o", "libw.a", "-o", "program", cwd=folder)
    return folder / "program"


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build(tmp_path_factory.mktemp("written"))


# ---- What each instruction computes ----

ONES = 2**64 - 1
INTEGERS = [-0x1234_5678_9ABC_DEF1, 0x7_8000_00A5, 0, -3, 0x80, 0x7FFF_FFFF]
REALS = [-1.1, 7 / 3, 2.5, 2.5, 1e10 + 0.7, -3.5]
UNTOUCHED = [11, 12, 13, 14]


def signed(value, bits=64):
    return (value + 2 ** (bits - 1)) % 2**bits - 2 ** (bits - 1)


def bits_of(real):
    return struct.unpack("<q", struct.pack("<d", real))[0]


def single(real):
    return float(np.float32(real))


def words(lanes):
    return list(struct.unpack("<8i", struct.pack("<4q", *lanes)))


def longs(lanes):
    return list(struct.unpack("<4q", struct.pack("<8i", *(signed(word, 32) for word in lanes))))


def whole(lanes):
    return sum((lane & ONES) << 64 * i for i, lane in enumerate(lanes))


def byte_mask(bits):
    return sum(0xFF << 8 * i for i in range(8) if bits >> i & 1)


TESTS = {"eq": "== 0", "ne": "!= 0", "lt": "< 0", "le": "<= 0", "gt": "> 0", "ge": ">= 0"}
LOGIC = {"and": "a & b", "bis": "a | b", "xor": "a ^ b"}
LOGIC |= {"bic": "a & ~b", "ornot": "a | ~b", "eqv": "~(a ^ b)"}
SUMS = {"add": "a + b", "sub": "a - b", "mul": "a * b", "neg": "-a"}
SUMS |= {f"s{n}{name}": f"{n} * a {sign} b" for n in (4, 8) for name, sign in (("add", "+"), ("sub", "-"))}
# Each is an expression of the operands that it has: a, b and c.
OF_LONGS = {
    **{f"{name}l": text for name, text in SUMS.items()},
    **{f"{name}w": f"signed({text}, 32)" for name, text in SUMS.items()},
    **{f"sel{name}": f"b if a {test} else c" for name, test in TESTS.items()},
    **{f"sext{name}": f"signed(a, {bits})" for name, bits in (("b", 8), ("h", 16), ("w", 32))},
    **LOGIC,
    "or": "a | b", "andnot": "a & ~b", "not": "~a", "mov": "a",
    "sellbc": "c if a & 1 else b", "sellbs": "b if a & 1 else c",
    "cmpeq": "a == b", "cmplt": "a < b", "cmple": "a <= b",
    "cmpult": "a & ONES < b & ONES", "cmpule": "a & ONES <= b & ONES",
    "sll": "a << b % 64", "srl": "(a & ONES) >> b % 64", "sra": "a >> b % 64",
    "zap": "a & ~byte_mask(b)", "zapnot": "a & byte_mask(b)", "umulh": "(a & ONES) * (b & ONES) >> 64",
    "ctpop": "(a & ONES).bit_count()", "ctlz": "64 - (a & ONES).bit_length()",
    "cttz": "(a & -a).bit_length() - 1 if a else 64",
    "divl": "int(Fraction(a, b))", "reml": "a - b * int(Fraction(a, b))", "udivl": "(a & ONES) // (b & ONES)",
    "divw": "int(Fraction(signed(a, 32), signed(b, 32)))", "uremw": "signed(a % 2**32 % (b % 2**32), 32)",
    "fcvtld": "bits_of(float(a))", "fcvtls": "bits_of(single(a))",
}  # fmt: skip
ARITHMETIC = {"add": "a + b", "sub": "a - b", "mul": "a * b", "div": "a / b"}
ARITHMETIC |= {"ma": "a * b + c", "ms": "a * b - c", "nma": "c - a * b", "nms": "-a * b - c"}
OF_REALS = {
    **{f"sel{name}": f"b if a {test} else c" for name, test in TESTS.items()},
    "cpys": "math.copysign(b, a)", "cpysn": "math.copysign(b, -a)",
}  # fmt: skip
COMPARISONS = {"fcmpeq": "2.0 * (a == b)", "fcmplt": "2.0 * (a < b)", "fcmple": "2.0 * (a <= b)"}
OF_ONE_REAL = {"fneg": "-a", "fabs": "abs(a)", "fmov": "a", "fcvtds": "single(a)"}
OF_WORDS = {"add": "a + b", "sub": "a - b", **LOGIC}


def count_of(text):
    return len(set(re.findall(r"\b[abc]\b", text)))


def evaluate(text, *operands):
    return eval(text, globals(), dict(zip("abc", operands)))


def exactly(text, narrow, *operands):
    """Rounded once."""
    return narrow(float(evaluate(text, *(Fraction(narrow(operand)) for operand in operands))))


def cases_from(first):
    """Each is an instruction, whose operands are $1 to $3 and $5 to $7, and the four lanes of its result."""
    integers, reals = ([[(pool * 3)[first + i + lane] for lane in range(4)] for i in range(3)]
                       for pool in (INTEGERS, REALS))  # fmt: skip
    (a, b, _), real_lanes = integers, list(zip(*reals))

    def case(name, count, lanes, register=1):
        sources = "".join(f"${register + i}," for i in range(count))
        return f"{name} {sources}$4", [signed(lane) for lane in lanes] + UNTOUCHED[len(lanes):]

    def real_cases(scalar, vector, text, compute):
        yield case(scalar, count_of(text), [bits_of(compute(*real_lanes[0]))], 5)
        yield case(vector, count_of(text), [bits_of(compute(*lane)) for lane in real_lanes], 5)

    for name, text in OF_LONGS.items():
        if b[0] != 0 or not re.search("div|rem", name):
            yield case(name, count_of(text), [evaluate(text, *(lanes[0] for lanes in integers))])
    for name, text in ARITHMETIC.items():
        for suffix, narrow in ("d", float), ("s", single):
            names = f"f{name}{suffix}", f"v{name}{suffix}"
            yield from real_cases(*names, text, lambda *lane: exactly(text, narrow, *lane))
    for name, text in OF_REALS.items():
        yield from real_cases(f"f{name}", f"v{name}", text, lambda *lane: evaluate(text, *lane))
    for name, text in COMPARISONS.items():
        yield from real_cases(name, f"v{name}", text, lambda *lane: evaluate(text, *lane))
    for name, text in OF_ONE_REAL.items():
        yield case(name, 1, [bits_of(evaluate(text, reals[0][0]))], 5)
    yield case("fcvtdl", 1, [round(reals[0][0])], 5)
    yield case("fcvtdl_z", 1, [int(reals[0][0])], 5)
    yield "vcpys $31,$5,$4; vsqrtd $4,$4", [bits_of(math.sqrt(abs(lane))) for lane in reals[0]]
    for name, test in TESTS.items():
        for kind, register, value in ("b", 1, a[0]), ("fb", 5, reals[0][0]), ("fb", 31, 0):
            lane = UNTOUCHED[0] if evaluate(f"a {test}", value) else 0
            yield f"{kind}{name} ${register},1f; clr $4; 1:", [lane, *UNTOUCHED[1:]]
    for name, text in OF_WORDS.items():
        yield case(f"v{name}w", 2, longs(evaluate(text, *pair) for pair in zip(words(a), words(b))))
    for name, text in ("sll", "a << b"), ("sra", "a >> b"), ("srl", "a % 2**32 >> b"):
        yield case(f"v{name}w", 2, longs(evaluate(text, word, b[0] % 32) for word in words(a)))
    yield "vrolw $1,4,$4", longs(word << 4 | word >> 28 & 15 for word in words(a))
    yield "vaddw $1,3,$4", longs(word + 3 for word in words(a))
    yield case("vaddl", 2, [x + y for x, y in zip(a, b)])
    yield case("vsubl", 2, [x - y for x, y in zip(a, b)])
    for name, shifted in ("sllow", whole(a) << b[0] % 256), ("srlow", whole(a) >> b[0] % 256):
        yield case(name, 2, [shifted >> 64 * lane for lane in range(4)])
    yield case("vfmov", 1, a)
    yield case("vcpyf", 1, a[:1] * 4)
    yield case("vcpyw", 1, longs(words(a)[:1] * 8))
    yield "vshff $1,$2,0x8d,$4", [b[1], b[3], a[0], a[2]]
    yield "vextw $1,5,$4", [words(a)[5], *UNTOUCHED[1:]]
    yield "vextf $1,2,$4", [a[2], *UNTOUCHED[1:]]
    yield "vinsw $1,$2,7,$4", longs(words(b)[:7] + words(a)[:1])
    yield "vinsf $1,$2,1,$4", [b[0], a[0], b[2], b[3]]
    yield "ldih $4,-2($1); ldi $4,1+2*(7>>1)($4)", [signed(a[0] - 2 * 65536 + 7), *UNTOUCHED[1:]]
    narrow_moves = ("stb", "ldbu", a[0] % 256), ("sth", "ldhu", a[0] % 65536), ("stw", "ldw", words(a)[0])
    for store, load, lane in narrow_moves:
        yield f"{store} $1,0($sp); {load} $4,0($sp)", [lane, *UNTOUCHED[1:]]
    floats = [bits_of(single(lane)) for lane in reals[0]]
    yield "vsts $5,0($sp); vlds $4,0($sp)", floats
    yield "ldse $4,8($sp)", floats[2:3] * 4
    yield "fsts $5,4($sp); flds $4,4($sp)", [floats[0], *UNTOUCHED[1:]]
    yield "vstd $1,0($sp); ldde $4,24($sp)", a[3:] * 4
    yield "ldwe $4,4($sp)", longs(words(a)[1:2] * 8)


PRINTER = """
#ifdef __sw_host__
#include <athread.h>
extern void SLAVE_FUN(compute)();
long lanes[4 * COUNT];
int main() {
    athread_init(), athread_spawn(compute, lanes), athread_join();
    for (int i = 0; i < 4 * COUNT; i++)
        printf("%ld\\n", lanes[i]);
}
#endif
"""


def test_each_instruction_computes_what_python_does(tmp_path):
    pools = [INTEGERS * 3, [bits_of(real) for real in REALS * 3]]
    lines = [".data; kept: .quad 11, 12, 13, 14"]
    lines += [f"pool{i}: .quad {', '.join(map(str, pool))}" for i, pool in enumerate(pools)]
    lines += [".text; .globl compute; compute: rcsr $1,0; bne $1,done; ldi $sp,-32($sp); vldd $8,kept"]
    # One copy of the code serves each round of operands, so LLVM can work none out beforehand.
    rounds = [dict(cases_from(first)) for first in range(len(INTEGERS))]
    lines += ["next:", *(f"vldd ${4 * i + j + 1},pool{i}+{8 * j}($9)" for i in range(2) for j in range(3))]
    for text in rounds[0]:
        code = f"beq $2,2f; {text}; 2:" if text not in rounds[1] else text
        lines += [f"vfmov $8,$4; {code}; vstd $4,0($16); addl $16,32,$16"]
    lines += [f"addl $9,8,$9; cmplt $9,{8 * len(rounds)},$1; bne $1,next; ldi $sp,32($sp); done: ret"]
    (tmp_path / "all.s").write_text("\n".join(lines))
    (tmp_path / "print.c").write_text(PRINTER.replace("COUNT", str(len(rounds) * len(rounds[0]))))
    taihusim("cc", "print.c", "all.s", "-o", "program", cwd=tmp_path)
    results = iter(np.array(execute(tmp_path / "program").stdout.split(), np.int64).reshape(-1, 4).tolist())
    for expected in rounds:
        assert {text: next(results) for text in rounds[0]} == dict.fromkeys(rounds[0], UNTOUCHED) | expected


def test_the_manual_lists_each_instruction_and_directive():
    folder, manual = ROOT / "src" / "compiler" / "assembly", (ROOT / "docs" / "assembly.md").read_text()
    names = re.findall(r'^ +ROW\("(\w+)",', (folder / "instructions.c").read_text(), re.M)
    table = (folder / "directives.c").read_text().partition("} directives[]")[2].partition("};")[0]
    assert set(names + re.findall(r"\.[a-z]\w+", table)) <= set(re.findall(r"\.?\w+", manual))


# ---- Calls, data and DMA ----


@pytest.mark.parametrize(
    "kernel, output",
    [
        ("calls", "AB #-7; 2.50 8589934592 9 0.001 9\n"),
        ("data", "prime 7\n"),
        ("square_all", f"sum {sum(i * i for i in range(256))}\n"),
        ("statements", ""),
    ],
)
def test_a_kernel_holds_its_assertions(program, kernel, output):
    assert output in execute(program, kernel, options=["--check"]).stdout


def test_it_links_with_c_that_is_built_for_a_debugger(tmp_path):
    execute(build(tmp_path, "-O0", "-g"), "statements", options=["--check"])


def test_a_spin_on_a_reply_is_a_wait_for_dma(program):
    lines = execute(program, "square_all").result["lines"]
    place = "written.S", line_of("written.S", "waits")
    (wait,) = [line for line in lines if (line["file"], line["line"]) == place]
    assert wait["cycles"] > 64 * 500 and wait["dma_cycles"] > 0.9 * wait["cycles"]


# ---- Times ----

CYCLES_OF_A_ROUND = {
    "chain": 7,  # the sum waits for itself
    "spread": 8,  # eight products on one pipe, with the count and the branch beside them
    "divide": 34,
    "chase": 3,
    "rewrite": 11,  # the load waits 7 to write where the product does, and the next product 4 for the load
    "load_late": 10,  # loads in cycles 0 and 4, sums in 4 and 8, the count in 8, the branch in 9
    "load_early": 7,  # the same instructions, whose sums issue in 4 and 5 and may be written again after 7
    "not_taken": 2,  # the count beside a branch, and then the nop beside the other
    "taken": 7,  # 5 more, for a branch forwards that is taken
    "inline_loop": 14,
    "among_c": 21,
}


def test_instructions_issue_in_their_written_order(program):
    cycles = printed(execute(program, "times"))
    assert {name: round(cycles[name] / 1000, 1) for name in CYCLES_OF_A_ROUND} == CYCLES_OF_A_ROUND
    slower = printed(execute(program, "times", options=["--set", "float-latency=9cycles"]))
    assert round(slower["chain"] / 1000, 1) == 9


def test_a_later_case_costs_what_swcandle_logged(program):
    """Its relay's rows rise by 13, 15 and 17 cycles for each message that takes the next three cases."""
    cycles = printed(execute(program, "times"))
    assert [round((cycles[f"case_{n}"] - cycles["case_0"]) / 1000) for n in (1, 2, 3)] == [13, 15, 17]


# ---- Mistakes ----


@pytest.mark.parametrize(
    "kernel, options, status, mark, words",
    [
        ("null", [], 1, "stores", f"written.S:{line_of('written.S', 'calls the store')}"),
        ("beyond", ["--check"], 1, "stores", "out of bounds"),
        ("in_flight", ["--check"], 1, "loads", "reads 'buffer' while the DMA from written.c"),
        ("frame", [], 3, "overflows", "a stack frame of 65,536 B does not fit"),
        ("deadlock", [], 1, "gets", "deadlock"),
    ],
)
def test_a_mistake_is_named_by_its_line(program, kernel, options, status, mark, words):
    done = execute(program, kernel, options=options, status=status)
    assert f"written.S:{line_of('written.S', mark)}" in done.stderr and words in done.stderr


@pytest.mark.parametrize(
    "text, words",
    [
        ("vmatch $1,$2,$3", "there is no instruction 'vmatch'"),
        (".macro twice", "there is no directive '.macro'"),
        ("addl $1,$2", "write addl SOURCE, SOURCE, RESULT"),
        ("addl $1,$2,3", "cannot read the operands of 'addl'"),
        ("ldl $32,0($1)", "the registers are $0 to $31"),
        ("beq $1,nowhere", "there is no label 'nowhere'"),
        ("br 1f", "there is no label '1'"),
        ("f: nop", "'f' is defined at k.s:1 already"),
        (".long 0x47ff041f", "data among the instructions"),
        ("ldl $1,x($gp) !tlsgd", "cannot have the relocation !tlsgd"),
        ("call $26,($1)", "a call through a pointer is not supported"),
        (".data; .skip 8; .org 4", ".data cannot grow by -4 B"),
        ("bsr $26,strtod", "no slave file defines it"),
        ("bsr $26,printf", "the format of this call is not known"),
        ("umulqa $1,$2,$3", "what 'umulqa' computes is not published"),
    ],
)
def test_what_is_wrong_is_refused_with_its_line(program, tmp_path, text, words):
    (tmp_path / "k.s").write_text(f".globl lonely_get; lonely_get: f: /*\n */\n{text}\n.text; ret\n")
    objects = [program.with_name(name) for name in ("host.o", "slave.o")]
    message = refusal("cc", "k.s", *objects, "-o", "program", cwd=tmp_path)
    assert "k.s:3: " in message and words in message


@pytest.mark.parametrize(
    "flag, words", [("-host", "only the CPEs run assembly"), ("--platform=sw26010-pro", "for the SW26010")]
)
def test_a_file_is_for_the_cpes_of_the_sw26010(tmp_path, flag, words):
    (tmp_path / "k.s").write_text("ret\n")
    assert words in refusal("cc", flag, "-c", "k.s", cwd=tmp_path)
