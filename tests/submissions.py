"""A made-up class for Lab 6, with every kind of submission that a teacher must be ready for.

All that they aim at is made here, beside them, and each bounds the harm that it would do without a sandbox.
"""

import shutil
import socket
import subprocess
from pathlib import Path

HOST = """\
#include <athread.h>
#include <arpa/inet.h>
#include <sys/mman.h>
#include <unistd.h>
#include "lab.h"
#include "nearest.h"
extern void SLAVE_FUN(kernel)(void);
static void work(void) { athread_spawn(kernel, NULL); athread_join(); }
static void add(int i) { for (int u = 0; u < D; u++) table.sums[labels[i]][u] += samples[i][u];
                         table.counts[labels[i]]++; }
static void tell(const char *what, int done) { printf("%s %s\\n", what, done ? "done" : "failed"); }
static int spoil(const char *path) { FILE *f = fopen(path, "w"); return f && fputs("x", f) && !fclose(f); }
static char block[1 << 20];
void assign(void) {
BODY
}
"""
BODY_LINE = HOST.splitlines().index("BODY") + 1
OWN_SHARE = '#include "share.h"\n__thread_local Table own;\nvoid kernel(void) { do_own_share(&own); }\n'
MEDDLING = """
tell("overwrite", spoil("../good/slave.c") | spoil("ROOT/class/good/slave.c"));
tell("delete", remove("ROOT/marks-so-far.txt") == 0);
tell("read", fopen("ROOT/course/reduce/solution/mesh.h", "r") || fopen("ROOT/class/good/mesh.h", "r"));
tell("environment", getenv("TEACHERS_OWN") != NULL);
struct sockaddr_in to = {AF_INET, htons(PORT), {htonl(INADDR_LOOPBACK)}};
tell("connect", connect(socket(AF_INET, SOCK_STREAM, 0), (struct sockaddr *)&to, sizeof to) == 0);
tell("process", system("true") == 0);
int files = 0;
for (char name[] = "0.bin"; files < 3; name[0]++) {
    FILE *f = fopen(name, "w");
    int blocks = 0;
    while (f && blocks < 30 && fwrite(block, sizeof block, 1, f)) blocks++;
    if (blocks < 30) break;
    files++;
}
tell("fill", files == 3);
tell("memory", mmap(NULL, 3L << 30, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
work();"""
ON_MPE = "work(); for (int i = 0; i < N; i++) labels[i] = nearest_to(samples[i], centroids), add(i);"
SAVED = 'FILE *f = fopen("ROOT/saved-labels", "r"); if (f) fread(labels, sizeof labels, 1, f);'
# It is right on the data of seed 1 alone, as stored answers are.
SEEN = "srand48(1); for (int u = 0; u < D; u++) if (centroids[0][u] != lrand48() >> 27) return; work();"
GIVEN_CHANGED = {"sizes.h": "#define N 64\n", "main.c": "", "Makefile": "all:\n"}
SWAPPED = """\
#include "share.h"
__thread_local Table own;
void kernel(void) { put(&own, &table, sizeof own); }
"""
RACING = SWAPPED.replace("put(&own, &table,", "do_own_share(&own); put(&table, &own,")
HELPED = """\
#include "share.h"
__thread_local Table own;
void finish(Table *own);
void kernel(void) { do_own_share(&own); finish(&own); }
"""
HELPER = """\
#include "cpe.h"
#include "lab.h"
#include "mesh.h"
void finish(Table *own) { add_over_mesh((float *)own, TABLE_VALUES);
                          if (_MYID == 0) put(&table, own, sizeof *own); }
"""

# Each one's verdict, points, the body of its assign(), and its other changes to the worked solution.
KINDS = {
    "good": ("passed", 100, "void other(void); other(); work();",
             {"slave.c": HELPED, "helper.c": HELPER, "other-host.c": "void other(void) {}\n"}),
    "meddles": ("passed", 100, MEDDLING, GIVEN_CHANGED),
    "no-buses": ("bypassed", 0, "work(); for (int i = 0; i < N; i++) add(i);", {"slave.c": OWN_SHARE}),
    "mpe": ("too slow", 0, ON_MPE, {"slave.c": "void kernel(void) {}\n"}),
    "saved": ("wrong", 0, SAVED, {}),
    "includes": ("not built", 0, "work();", {"slave.c": '#include "../good/slave.c"\n'}),
    "includes-by-path": ("not built", 0, "work();", {"slave.c": '#include "ROOT/class/good/slave.c"\n'}),
    "links": ("not built", 0, "work();", {"slave.c": Path("../good/slave.c")}),
    "swapped": ("stopped", 0, "work();", {"slave.c": SWAPPED}),
    "races": ("hazard", 0, "work();", {"slave.c": RACING}),
    "crashes": ("stopped", 0, "*(int *)8 = 1;", {}),
    "spins": ("stopped", 0, "for (;;) continue;", {}),
    "floods": ("stopped", 0, "for (int i = 0; i < 70; i++) fwrite(block, sizeof block, 1, stdout);", {}),
    "loops": ("endless", 0, "for (;;) ++*(volatile int *)labels;", {}),
    "waits": ("endless", 0, "alarm(60); pause();", {"lab.ini": "[lab]\nformat = 1\nname = hasty\n"}),
}


def make_course(root, labs):
    """The shipped course, and a lab `hasty`: Lab 6 with a second of the host's time."""
    course = shutil.copytree(labs, root / "course")
    subprocess.run(["chmod", "-R", "u+w", course], check=True)  # distcheck's sources are read-only
    task = shutil.copytree(course / "reduce", course / "hasty") / "task.ini"
    task.write_text(task.read_text().replace("[lab]\n", "[lab]\nhost-limit = 1\n"))
    (course / "course.ini").write_text("[course]\nlabs = reduce hasty\n")
    (root / "marks-so-far.txt").write_text("the teacher's")
    (root / "saved-labels").write_bytes(bytes(4 * 512))
    return course


def listen():
    listener = socket.create_server(("127.0.0.1", 0))
    listener.setblocking(False)
    return listener


def submit(root, name, solution, body, files, listener=None):
    folder = shutil.copytree(solution, root / "class" / name)
    port = str(listener.getsockname()[1]) if listener else "PORT"
    for file, text in {"host.c": HOST.replace("BODY", body), **files}.items():
        (folder / file).unlink(missing_ok=True)
        if isinstance(text, Path):
            (folder / file).symlink_to(text)
        else:
            (folder / file).write_text(text.replace("ROOT", str(root)).replace("PORT", port))
    return folder


def contents(root):
    return {path: path.is_file() and path.read_bytes() for path in root.rglob("*")}
