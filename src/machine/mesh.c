#include "machine/mesh.h"

#include <math.h>
#include <simgrid/barrier.h>
#include <simgrid/engine.h>
#include <simgrid/host.h>
#include <simgrid/link.h>
#include <simgrid/semaphore.h>
#include <string.h>

#include "machine/engine.h"
#include "machine/trace.h"

/* Where the members of one group wait for each other. */
typedef struct {
    TsGroup group, arrived;
    sg_bar_t barrier;
} Meeting;

static void catch_up(const TsMesh *mesh, double now_s)
{
    double wait_s = mesh->origin_s + now_s - simgrid_get_clock();
    if (wait_s > 1e-12)
        sg_actor_sleep_for(wait_s);
}

static void spend_until(TsCore *core, TsTimeKind kind, double until_s)
{
    if (until_s > core->now_s) {
        TS_TRACE(ts_trace_cpe(core, kind, until_s));
        core->at.spent_s[kind] += until_s - core->now_s;
        core->now_s = until_s;
    }
}

/* ---- DMA ---- */

double ts_core_dma_done_s(const TsCore *core)
{
    double done_s = 0;
    for (int i = 0; i < TS_DMA_QUEUE; i++)
        done_s = fmax(done_s, core->queue_s[i]);
    return done_s;
}

static double issue(TsCore *core, const TsStep *step)
{
    double *slot_s = &core->queue_s[core->requests++ % TS_DMA_QUEUE];
    spend_until(core, TS_TIME_DMA, *slot_s);
    catch_up(core->mesh, core->now_s);
    return *slot_s = ts_serve_dma(core, step, core->now_s);
}

static void take_dma(TsCore *core, const TsStep *step)
{
    if (step->flags & TS_STEP_ASYNC) {
        issue(core, step);
        return;
    }
    const TsFrame *loop = &core->at.frames[MAX(core->at.depth, 1) - 1];
    gboolean ahead = step->flags & TS_STEP_AHEAD && core->at.depth > 0;
    double done_s = ahead && loop->round > 0 ? core->ready_s[core->next] : issue(core, step);
    if (ahead && loop->round + 1 < core->steps[loop->head].rounds)
        core->ready_s[core->next] = issue(core, step);
    spend_until(core, TS_TIME_DMA, done_s);
}

/* ---- Meetings ---- */

static Meeting *meeting_of(TsMesh *mesh, TsGroup group)
{
    Meeting *meeting = g_hash_table_lookup(mesh->meetings, &group);
    if (meeting == NULL) {
        meeting = g_new(Meeting, 1);
        *meeting = (Meeting){group, 0, sg_barrier_init(ts_group_size(group))};
        g_hash_table_insert(mesh->meetings, &meeting->group, meeting);
    }
    return meeting;
}

static void fail_deadlocked(TsMesh *mesh)
{
    const TsCore *core = mesh->cores;
    while (core->next == core->length)
        core++;
    const TsStep *step = &core->steps[core->next];
    const TsCore *absent =
        &mesh->cores[ts_group_first(step->group & ~meeting_of(mesh, step->group)->arrived)];
    ts_fail(TS_ERROR_FAILED, "deadlock in kernel '%s': CPE %d waits in a register %s for CPE %d, which %s",
            mesh->name, core->id, step->flags & TS_STEP_REDUCE ? "reduction" : "transfer", absent->id,
            absent->next == absent->length ? "has finished" : "waits for another group");
}

static void block(TsCore *core)
{
    core->blocked = TRUE;
    if (--core->mesh->running == 0 && core->mesh->unfinished > 0)
        fail_deadlocked(core->mesh);
}

static const TsCore *latest_of(const TsMesh *mesh, TsGroup group)
{
    const TsCore *latest = &mesh->cores[ts_group_first(group)];
    for (; group != 0; group &= group - 1)
        if (mesh->cores[ts_group_first(group)].now_s > latest->now_s)
            latest = &mesh->cores[ts_group_first(group)];
    return latest;
}

/* Waiting is put down to whatever the CPE that was waited for had been doing. */
static void adopt_time(TsCore *core, const TsCore *other)
{
    core->now_s = other->now_s;
    memmove(core->at.spent_s, other->at.spent_s, sizeof core->at.spent_s);
}

static void hold_meeting(TsMesh *mesh, const TsStep *step)
{
    TsCore *root = &mesh->cores[step->root];
    adopt_time(root, latest_of(mesh, step->group));
    if (step->flags & TS_STEP_FETCH)
        take_dma(root, &root->steps[root->next]);
    catch_up(mesh, root->now_s);
    spend_until(root, TS_TIME_REGISTER, ts_serve_buses(root, step, root->now_s));

    for (TsGroup rest = step->group; rest != 0; rest &= rest - 1) {
        TsCore *member = &mesh->cores[ts_group_first(rest)];
        const TsStep *own = &member->steps[member->next];
        if (own->root != step->root || own->blocks * own->block_bytes != step->blocks * step->block_bytes ||
            (own->flags ^ step->flags) & (TS_STEP_REDUCE | TS_STEP_FETCH))
            ts_fail(TS_ERROR_FAILED, "kernel '%s': CPE %d does not make the same register call as its group",
                    mesh->name, member->id);
        adopt_time(member, root);
        mesh->running += member->blocked;
        member->blocked = FALSE;
    }
}

/* The last member to come holds the meeting for all. */
static void meet(TsCore *core, const TsStep *step)
{
    Meeting *meeting = meeting_of(core->mesh, step->group);
    meeting->arrived |= TS_CPE_BIT(core->id);
    if (meeting->arrived == meeting->group) {
        hold_meeting(core->mesh, step);
        meeting->arrived = 0;
    } else {
        block(core);
    }
    sg_barrier_wait(meeting->barrier);
}

/* ---- A CPE ---- */

void ts_core_turn(TsCore *core)
{
    if (core->steps[core->next].kind == TS_STEP_LOOP)
        core->at.frames[core->at.depth++] = (TsFrame){core->next, ++core->mesh->instances, -1};
    TsFrame *loop = &core->at.frames[core->at.depth - 1];
    if (++loop->round < core->steps[loop->head].rounds) {
        loop->began_s = core->now_s + core->mesh->folded_s;
        core->next = loop->head + 1;
    } else {
        core->at.depth--;
        core->next++;
    }
}

static void take_step(TsCore *core)
{
    const TsStep *step = &core->steps[core->next];
    core->at.moves++;
    switch (step->kind) {
    case TS_STEP_COMPUTE:
        spend_until(core, TS_TIME_COMPUTE, core->now_s + step->cycles / core->clock_hz);
        break;
    case TS_STEP_DMA:
        take_dma(core, step);
        break;
    case TS_STEP_DMA_WAIT:
        spend_until(core, TS_TIME_DMA, ts_core_dma_done_s(core));
        break;
    case TS_STEP_MEET:
        if (core->meetings_to_skip > 0) {
            ts_fold_skip_meetings(core);
            return;
        }
        meet(core, step);
        break;
    case TS_STEP_LOOP:
    case TS_STEP_END:
        ts_core_turn(core);
        if (core->watching && core->steps + core->next <= step)
            ts_fold_consider(core);
        return;
    }
    core->next++;
}

static void cpe_actor(gpointer data)
{
    TsCore *core = data;
    for (;;) {
        sg_sem_acquire(core->start);
        while (core->next < core->length)
            take_step(core);
        spend_until(core, TS_TIME_DMA, ts_core_dma_done_s(core));
        catch_up(core->mesh, core->now_s);
        core->mesh->unfinished--;
        block(core);
        if (core->mesh->unfinished == 0)
            sg_sem_release(core->mesh->finished);
    }
}

/* ---- The mesh ---- */

static gpointer found(gpointer part, const char *name)
{
    if (part == NULL)
        ts_fail(TS_ERROR_INPUT, "%s: it lacks '%s'; 'taihusim platform' prints a whole file",
                ts_platform_path(ts_session.platform), name);
    return part;
}

sg_host_t ts_part_host(gint64 number, const char *part)
{
    g_autofree char *name = g_strdup_printf("cg%d-%s", (int)number, part);
    return found(sg_host_by_name(name), name);
}

sg_link_t ts_part_link(gint64 number, const char *part)
{
    g_autofree char *name = g_strdup_printf("cg%d-%s", (int)number, part);
    return found(ts_engine_link(name), name);
}

/* `index` is appended to the name unless it is negative. */
static TsServer server_of(gint64 number, const char *part, int index)
{
    g_autofree char *name = index < 0 ? g_strdup(part) : g_strdup_printf("%s%d", part, index);
    sg_link_t link = ts_part_link(number, name);
    return (TsServer){sg_link_get_bandwidth(link), sg_link_get_latency(link), 0};
}

TsMesh *ts_mesh_new(gint64 number)
{
    TsMesh *mesh = g_new0(TsMesh, 1);
    mesh->meetings = g_hash_table_new(g_int64_hash, g_int64_equal);
    mesh->finished = sg_sem_init(0);
    mesh->controller = server_of(number, "mesh_backbone", -1);
    for (int i = 0; i < TS_DATA_BUSES; i++)
        mesh->data_buses[i] = server_of(number, "data", i);
    for (int i = 0; i < TS_MESH_SIDE; i++) {
        mesh->rows[i] = server_of(number, "row", i);
        mesh->columns[i] = server_of(number, "column", i);
    }
    for (int id = 0; id < TS_CPES; id++) {
        g_autofree char *name = g_strdup_printf("cpe%d", id);
        sg_host_t host = ts_part_host(number, name);
        mesh->cores[id] =
            (TsCore){mesh, id, sg_host_get_speed(host), server_of(number, "mesh_link_", id), sg_sem_init(0)};
        ts_engine_spawn(host, cpe_actor, &mesh->cores[id]);
    }
    return mesh;
}

/* Whether two CPEs do the same, though perhaps in different groups. */
static gboolean alike(const TsCore *a, const TsCore *b)
{
    for (int i = 0; a->length == b->length && i < a->length; i++)
        if (memcmp(&a->steps[i], &b->steps[i], offsetof(TsStep, root)) != 0)
            return FALSE;
    return a->length == b->length;
}

static void load_core(TsCore *core, const TsCode *code)
{
    core->steps = code->steps + code->first[core->id];
    core->length = (int)(code->first[core->id + 1] - code->first[core->id]);
    core->next = 0;
    core->at = (TsPosition){0};
    core->now_s = core->port.free_s = 0;
    core->blocked = FALSE;
    g_free(core->ready_s);
    core->ready_s = g_new0(double, core->length);
    memset(core->queue_s, 0, sizeof core->queue_s);

    core->watching = ts_session.fold;
    for (const TsCore *other = core->mesh->cores; other < core && core->watching; other++)
        core->watching = !(other->watching && alike(other, core));
}

void ts_mesh_start(TsMesh *mesh, const char *name, GBytes *code)
{
    TS_TRACE(ts_trace_mesh_start(mesh, code));
    mesh->name = name;
    mesh->origin_s = simgrid_get_clock();
    mesh->folded_s = mesh->controller.free_s = 0;
    mesh->running = mesh->unfinished = TS_CPES;
    for (int i = 0; i < TS_MESH_SIDE; i++)
        mesh->rows[i].free_s = mesh->columns[i].free_s = mesh->data_buses[i % TS_DATA_BUSES].free_s = 0;
    for (int id = 0; id < TS_CPES; id++)
        load_core(&mesh->cores[id], g_bytes_get_data(code, NULL));
    for (int id = 0; id < TS_CPES; id++)
        sg_sem_release(mesh->cores[id].start);
}

TsMeshTime ts_mesh_finish(TsMesh *mesh)
{
    sg_sem_acquire(mesh->finished);
    const TsCore *last = latest_of(mesh, G_MAXUINT64);
    TsMeshTime time = {last->now_s + mesh->folded_s};
    memcpy(time.spent_s, last->at.spent_s, sizeof time.spent_s);
    return time;
}
