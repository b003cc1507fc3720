/* Making a mesh from the platform's parts, and running a kernel on it. */
#include <math.h>
#include <simgrid/host.h>
#include <simgrid/link.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "machine/engine.h"
#include "machine/mesh/parts.h"

/* Guard pages are mappings, of which Linux allows a process 65,530. */
#define GUARDED_MESHES 128
/* The tops of the stacks are staggered, or all would fall in the same sets of the host's cache. */
#define STAGGER_BYTES 448

/* ---- The parts ---- */

/* `index` is appended to the name unless it is negative. */
static TsServer server_of(const TsPlatform *platform, gint64 number, const char *part, int index)
{
    g_autofree char *name = index < 0 ? g_strdup(part) : g_strdup_printf("%s%d", part, index);
    sg_link_t link = ts_part_link(ts_platform_path(platform), number, name);
    return (TsServer){.bandwidth = sg_link_get_bandwidth(link), .latency_s = sg_link_get_latency(link)};
}

static void map_stacks(TsMesh *mesh, gsize stack_bytes)
{
    gsize page = sysconf(_SC_PAGESIZE);
    mesh->stack_pitch_bytes = (stack_bytes + (gsize)TS_CPES * STAGGER_BYTES) / page * page + 2 * page;
    mesh->stacks = mmap(NULL, TS_CPES * mesh->stack_pitch_bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (mesh->stacks == MAP_FAILED)
        ts_fail(TS_ERROR_INPUT,
                "this computer has no memory left for the CPEs' stacks; use fewer --nodes or --ranks");
    madvise(mesh->stacks, TS_CPES * mesh->stack_pitch_bytes, MADV_NOHUGEPAGE);
}

static void guard_stacks(const TsMesh *mesh)
{
    static int meshes;
    for (int id = 0; meshes < GUARDED_MESHES && id < TS_CPES; id++)
        mprotect(mesh->stacks + id * mesh->stack_pitch_bytes, sysconf(_SC_PAGESIZE), PROT_NONE);
    meshes++;
}

char *ts_mesh_stack(const TsMesh *mesh, int id)
{
    return mesh->stacks + id * mesh->stack_pitch_bytes + sysconf(_SC_PAGESIZE);
}

static void pair_data_buses(TsMesh *mesh)
{
    for (int i = 0; i < TS_DATA_BUSES; i += 2)
        mesh->bus_pairs[i / 2].bandwidth =
            mesh->machine.dma_bus_pair *
            fmax(mesh->data_buses[i].bandwidth, mesh->data_buses[i + 1].bandwidth);
}

TsMesh *ts_mesh_new_uniform(const TsMachine *machine, gsize stack_bytes)
{
    TsMesh *mesh = g_new0(TsMesh, 1);
    mesh->machine = *machine;
    mesh->controller = (TsServer){.bandwidth = machine->dma_bandwidth, .latency_s = machine->dma_latency_s};
    for (int i = 0; i < TS_DATA_BUSES; i++)
        mesh->data_buses[i].bandwidth = machine->dma_bus_bandwidth;
    pair_data_buses(mesh);
    for (int id = 0; id < TS_CPES; id++) {
        mesh->cpes[id].core.cycle_s = 1 / machine->cpe_clock_hz;
        mesh->cpes[id].port.bandwidth = machine->dma_port_bandwidth;
    }
    for (TsAxis axis = 0; axis < TS_AXES; axis++)
        for (int i = 0; i < TS_MESH_SIDE; i++)
            mesh->buses[axis][i].bandwidth = machine->register_bandwidth;
    map_stacks(mesh, stack_bytes);
    return mesh;
}

TsMesh *ts_mesh_new(const TsPlatform *platform, gint64 number, gsize stack_bytes)
{
    TsMesh *mesh = ts_mesh_new_uniform(ts_platform_machine(platform), stack_bytes);
    mesh->controller = server_of(platform, number, "mesh_backbone", -1);
    for (int i = 0; i < TS_DATA_BUSES; i++)
        mesh->data_buses[i] = server_of(platform, number, "data", i);
    pair_data_buses(mesh);
    for (int i = 0; i < TS_MESH_SIDE; i++) {
        mesh->buses[TS_AXIS_ROW][i] = server_of(platform, number, "row", i);
        mesh->buses[TS_AXIS_COLUMN][i] = server_of(platform, number, "column", i);
    }
    for (int id = 0; id < TS_CPES; id++) {
        g_autofree char *name = g_strdup_printf("cpe%d", id);
        mesh->cpes[id].core.cycle_s =
            1 / sg_host_get_speed(ts_part_host(ts_platform_path(platform), number, name));
        mesh->cpes[id].port = server_of(platform, number, "mesh_link_", id);
    }
    guard_stacks(mesh);
    return mesh;
}

void ts_mesh_stripe_memory(TsMesh *mesh, double share)
{
    TsMachine *machine = &mesh->machine;
    mesh->controller.bandwidth /= 1 - share + share / machine->cross_speed;
    mesh->controller.latency_s += share * machine->cross_latency_s;
    machine->memory_latency_cycles += share * machine->cross_latency_s * machine->cpe_clock_hz;
}

void ts_mesh_free(TsMesh *mesh)
{
    for (int id = 0; id < TS_CPES; id++)
        ts_fiber_forget(&mesh->cpes[id].fiber);
    munmap(mesh->stacks, TS_CPES * mesh->stack_pitch_bytes);
    g_free(mesh->agenda.heap);
    g_free(mesh);
}

const TsMachine *ts_mesh_machine(const TsMesh *mesh)
{
    return &mesh->machine;
}

TsCore *ts_mesh_core(TsMesh *mesh, int id)
{
    return &mesh->cpes[id].core;
}

/* ---- A kernel ---- */

static void cpe_actor(gpointer data)
{
    TsCore *core = data;
    TsMesh *mesh = core->mesh;
    mesh->kernel.program(core, mesh->kernel.data);
    ts_core_dma_wait_all(core);
    ts_core_rma_wait_all(core);
    ts_core_synchronise(core);
    mesh->unfinished &= ~TS_CPE_BIT(core->id);
    ts_core_block(core, TS_WAIT_FINISHED);
}

static void start_cpe(TsMesh *mesh, int id)
{
    TsCpeState *cpe = &mesh->cpes[id];
    cpe->core = (TsCore){.id = id,
                         .cycle_s = cpe->core.cycle_s,
                         .next_landing_s = INFINITY,
                         .log = mesh->kernel.log,
                         .mesh = mesh};
    cpe->wait = TS_WAIT_NONE;
    cpe->dma_landing_s = cpe->rma_landing_s = INFINITY;
    cpe->port.free_s = 0;
    cpe->recent_gets = 0;
    memset(cpe->requests_s, 0, sizeof cpe->requests_s);
    char *stack = ts_mesh_stack(mesh, id), *top = mesh->stacks + (id + 1) * mesh->stack_pitch_bytes;
    ts_fiber_reset(&cpe->fiber, stack, top - stack - (gsize)id * STAGGER_BYTES, cpe_actor, &cpe->core);
}

void ts_mesh_start(TsMesh *mesh, const TsMeshKernel *kernel)
{
    mesh->kernel = *kernel;
    mesh->skipped_s = mesh->controller.free_s = 0;
    for (int i = 0; i < TS_DATA_BUSES; i++)
        mesh->data_buses[i].free_s = mesh->bus_pairs[i / 2].free_s = 0;
    for (int i = 0; i < TS_MESH_SIDE; i++)
        mesh->buses[TS_AXIS_ROW][i].free_s = mesh->buses[TS_AXIS_COLUMN][i].free_s = 0;
    memset(mesh->bytes, 0, sizeof mesh->bytes);
    mesh->ready = mesh->unfinished = TS_ALL_CPES;
    for (int id = 0; id < TS_CPES; id++)
        start_cpe(mesh, id);
    if (kernel->hazards != NULL)
        ts_hazards_begin_kernel(kernel->hazards);
}

TsMeshState ts_mesh_run(TsMesh *mesh, double until_s)
{
    mesh->until_s = until_s;
    ts_mesh_dispatch(mesh, &mesh->driver);
    if (mesh->unfinished != 0)
        return mesh->agenda.count > 0 ? TS_MESH_RUNNING : TS_MESH_STUCK;
    ts_mesh_clear_queues(mesh);
    ts_mesh_clear_rma(mesh);
    return TS_MESH_DONE;
}

double ts_mesh_next_s(const TsMesh *mesh)
{
    double next_s = ts_agenda_next_s(&mesh->agenda);
    TS_FOR_MEMBERS (id, mesh->ready)
        next_s = MIN(next_s, mesh->cpes[id].core.now_s);
    return next_s;
}

void ts_mesh_notify(TsMesh *mesh, double now_s)
{
    ts_mesh_wake(mesh, TS_ALL_CPES, now_s);
}

guint64 ts_mesh_stores(const TsMesh *mesh)
{
    return mesh->stores;
}

TsMeshTime ts_mesh_time(const TsMesh *mesh)
{
    const TsCore *last = &mesh->cpes[0].core;
    for (int id = 1; id < TS_CPES; id++)
        if (mesh->cpes[id].core.now_s > last->now_s)
            last = &mesh->cpes[id].core;
    TsMeshTime time = {.total_s = last->now_s + mesh->skipped_s};
    memcpy(time.spent_s, last->spent_s, sizeof time.spent_s);
    return time;
}

double ts_mesh_bytes(const TsMesh *mesh, TsTrafficKind traffic)
{
    return mesh->bytes[traffic];
}

/* ---- Deadlocks ---- */

TsWait ts_core_wait(const TsCore *core)
{
    return ts_state_of(core)->wait;
}

/* A member of its group that has not come. */
static int absent_from(const TsCpeState *cpe)
{
    const TsMesh *mesh = cpe->core.mesh;
    TS_FOR_MEMBERS (id, cpe->wait_group) {
        const TsCpeState *member = &mesh->cpes[id];
        if (!(mesh->gathered & TS_CPE_BIT(id)) || member->wait_group != cpe->wait_group ||
            (member->exchange == NULL) != (cpe->exchange == NULL))
            return (int)id;
    }
    g_assert_not_reached();
}

static int awaited_by(const TsCpeState *cpe)
{
    if (cpe->wait == TS_WAIT_RMA)
        return ts_group_first(cpe->wait_group);
    return cpe->wait == TS_WAIT_PUT ? ts_core_blocked_by(&cpe->core) : absent_from(cpe);
}

char *ts_core_describe_wait(const TsCore *core)
{
    static const char *const group_calls[] = {[TS_WAIT_BARRIER] = "a barrier",
                                              [TS_WAIT_TRANSFER] = "a register transfer",
                                              [TS_WAIT_REDUCTION] = "a register reduction",
                                              [TS_WAIT_RMA] = "an exchange by RMA"};
    const TsCpeState *cpe = ts_state_of(core);
    const char *axis = cpe->wait_axis == TS_AXIS_ROW ? "row" : "column";
    if (cpe->wait == TS_WAIT_IDLE)
        return g_strdup_printf("CPE %d spins on a value that nothing will change", core->id);
    if (cpe->wait == TS_WAIT_GET)
        return g_strdup_printf("CPE %d waits for a message from its %s, and none is on its way", core->id,
                               axis);

    if (cpe->wait == TS_WAIT_MPE)
        return g_strdup_printf("CPE %d waits in a barrier for the MPE", core->id);

    int other = awaited_by(cpe);
    const char *state =
        core->mesh->cpes[other].wait == TS_WAIT_FINISHED ? "has finished" : "waits for something else";
    if (cpe->wait == TS_WAIT_PUT)
        return g_strdup_printf("CPE %d waits for room in the full %s queue of CPE %d, which %s", core->id,
                               axis, other, state);
    return g_strdup_printf("CPE %d waits in %s for CPE %d, which %s", core->id, group_calls[cpe->wait], other,
                           state);
}

/* ---- Skipping a steady stretch ---- */

static void describe_queue(GArray *state, const TsQueue *queue, int depth, double now_s)
{
    ts_describe_time(state, queue->count, 0);
    for (int i = 0; i < queue->count; i++)
        ts_describe_time(state, queue->places[(queue->first + i) % depth].time_s, now_s);
}

void ts_mesh_describe(const TsMesh *mesh, double now_s, GArray *state)
{
    ts_describe_time(state, mesh->controller.free_s, now_s);
    for (int i = 0; i < TS_DATA_BUSES; i++)
        ts_describe_time(state, mesh->data_buses[i].free_s, now_s);
    for (gsize i = 0; i < G_N_ELEMENTS(mesh->bus_pairs); i++)
        ts_describe_time(state, mesh->bus_pairs[i].free_s, now_s);
    for (TsAxis axis = 0; axis < TS_AXES; axis++)
        for (int i = 0; i < TS_MESH_SIDE; i++)
            ts_describe_time(state, mesh->buses[axis][i].free_s, now_s);
    if (ts_has_pro_interface(&mesh->machine))
        ts_mesh_describe_rma(mesh, now_s, state);

    int requests = (int)mesh->machine.dma_queue, depth = (int)mesh->machine.register_queue;
    for (const TsCpeState *cpe = mesh->cpes; cpe < mesh->cpes + TS_CPES; cpe++) {
        double status[] = {cpe->wait, (double)(mesh->ready >> cpe->core.id & 1), cpe->recent_gets};
        g_array_append_vals(state, status, G_N_ELEMENTS(status));
        ts_describe_time(state, cpe->port.free_s, now_s);
        for (int i = 0; i < requests; i++)
            ts_describe_time(state, cpe->requests_s[(cpe->next_request + i) % requests], now_s);
        for (TsAxis axis = 0; axis < TS_AXES; axis++) {
            if (cpe->sending[axis].places != NULL)
                describe_queue(state, &cpe->sending[axis], depth, now_s);
            if (cpe->received[axis].places != NULL)
                describe_queue(state, &cpe->received[axis], depth, now_s);
        }
    }
}

void ts_mesh_skip(TsMesh *mesh, double now_s, double seconds)
{
    mesh->skipped_s += seconds;
    if (mesh->kernel.log != NULL)
        ts_mesh_log_skip(mesh->kernel.log, (TsInterval){now_s, now_s + seconds});
}
