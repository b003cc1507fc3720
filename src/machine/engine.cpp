// SimGrid's C++ interface, behind the calls of engine.h.
#include "machine/engine.h"

#include <simgrid/kernel/Timer.hpp>
#include <simgrid/s4u.hpp>
#include <simgrid/semaphore.h>

#include <deque>
#include <sys/mman.h>
#include <unistd.h>

#include "machine/actor-memory.h"
#include "machine/mesh/fiber.h"

namespace sg = simgrid::s4u;

/* ---- The run ---- */

constexpr gsize KIB = 1024;
// A guard page splits a mapping, of which Linux allows 65,530.
constexpr gint64 MOST_GUARDED_RANKS = 8000;
constexpr unsigned SWITCHING_STACK_KIB = 2;

static gsize rank_stack_bytes, program_stack_bytes;
static bool guards_stacks;

gsize ts_engine_stack_bytes(gint64 ranks, gboolean computes)
{
    return (ranks > MOST_GUARDED_RANKS && !computes ? 64 : 256) * KIB;
}

static std::vector<std::string> settings()
{
    std::vector<std::string> arguments = {
        "taihusim",
        "--log=root.thres:error",
        "--log=no_loc",                        // no backtraces
        "--log=ker_engine.app:file:/dev/null", // we report deadlocks ourselves
        "--log=ker_engine.add:no",
        "--cfg=network/model:CM02",
        "--cfg=network/crosstraffic:0",
        "--cfg=network/TCP-gamma:0",
        "--cfg=surf/precision:1e-12",
        "--cfg=debug/verbose-exit:0"};
#ifdef __SANITIZE_ADDRESS__
    arguments.emplace_back("--cfg=contexts/factory:thread"); // the sanitizer cannot follow other stacks
#endif
    return arguments;
}

void ts_engine_expect_programs(gsize stack_bytes)
{
    program_stack_bytes = stack_bytes;
}

char *ts_engine_start(const char *platform_xml, gint64 ranks, gboolean computes)
{
    rank_stack_bytes = ts_engine_stack_bytes(ranks, computes);
    gsize stack_bytes = program_stack_bytes > 0 ? program_stack_bytes : rank_stack_bytes;
    GThread *preparing = ranks > MOST_GUARDED_RANKS ? ts_actor_memory_prepare(ranks, stack_bytes) : nullptr;
    guards_stacks = preparing == nullptr;
    std::vector<std::string> arguments = settings();
    std::vector<char *> argv;
    argv.reserve(arguments.size() + 1);
    for (std::string &argument : arguments)
        argv.push_back(argument.data());
    int argc = static_cast<int>(argv.size());
    argv.push_back(nullptr);

    // SimGrid reads platforms from files only.
    int file = memfd_create("platform", 0);
    auto size = static_cast<ssize_t>(strlen(platform_xml));
    if (file < 0 || write(file, platform_xml, size) != size)
        return g_strdup(g_strerror(errno));
    // An uncaught std::bad_alloc would print a backtrace.
    std::set_new_handler([] { std::abort(); });
    try {
        static auto *engine = new sg::Engine(&argc, argv.data());
        engine->load_platform("/proc/self/fd/" + std::to_string(file));
        engine->seal_platform();
    } catch (const std::exception &fault) {
        return g_strdup(fault.what());
    }
    close(file);
    if (preparing != nullptr)
        g_thread_join(preparing);
    // SimGrid's handlers would print a backtrace; the parent process reports these instead.
    signal(SIGSEGV, SIG_DFL);
    signal(SIGBUS, SIG_DFL);
    signal(SIGINT, SIG_IGN);
    return nullptr;
}

void ts_engine_run(TsCallback *on_deadlock, gpointer data)
{
    guards_stacks = false; // nothing bounds the number of workers
    sg::Engine::on_deadlock_cb([on_deadlock, data] { on_deadlock(data); });
    sg::Engine::get_instance()->run();
    g_assert_not_reached();
}

/* ---- Time ---- */

namespace
{
struct Call {
    TsCallback *callback;
    gpointer data;
};
} // namespace

// Ranks in lockstep ask for the same dates, and share one of SimGrid's timers for each.
static std::unordered_map<double, std::vector<Call>> calls_by_date;
static bool is_calling_back;

double ts_engine_now_s()
{
    return sg::Engine::get_clock();
}

static void call_back(double date_s)
{
    auto due = calls_by_date.extract(date_s);
    is_calling_back = true;
    for (const Call &call : due.mapped())
        call.callback(call.data);
    is_calling_back = false;
}

void ts_engine_at(double date_s, TsCallback *callback, gpointer data)
{
    date_s = std::max(date_s, ts_engine_now_s());
    std::vector<Call> &calls = calls_by_date[date_s];
    if (calls.empty())
        simgrid::kernel::timer::Timer::set(date_s, [date_s] { call_back(date_s); });
    calls.push_back({callback, data});
}

/* ---- Actors ---- */

static Call on_waking; // of the actor that runs

void ts_engine_on_waking(TsCallback *callback, gpointer data)
{
    on_waking = {callback, data};
}

void ts_signal_wait(TsSignal *signal)
{
    if (signal->semaphore == nullptr)
        signal->semaphore = sg_sem_init(0);
    signal->is_awaited = TRUE;
    Call own = std::exchange(on_waking, {});
    signal->semaphore->acquire();
    on_waking = own;
    if (own.callback != nullptr)
        own.callback(own.data);
}

static void release(gpointer semaphore)
{
    static_cast<sg::Semaphore *>(semaphore)->release();
}

// An actor that released a semaphore itself would lose its turn.
void ts_signal_raise(TsSignal *signal)
{
    if (!signal->is_awaited)
        return;
    signal->is_awaited = FALSE;
    if (is_calling_back)
        release(signal->semaphore);
    else
        ts_engine_at(0, release, signal->semaphore);
}

void ts_signal_clear(TsSignal *signal)
{
    if (signal->semaphore != nullptr)
        sg_sem_destroy(std::exchange(signal->semaphore, nullptr));
}

// SimGrid takes its stacks from the heap, where each wastes a page and parts the small objects that it walks
// in every round. So it is asked for just enough to switch to one of ours.
static sg::ActorPtr create_actor(sg::Host *host, gsize stack_bytes, TsCallback *body, gpointer data)
{
    // The first to run also has the dynamic linker look up the calls that they all make.
    static unsigned own_stack_kib = 256;
    if (own_stack_kib > SWITCHING_STACK_KIB)
        sg::Engine::set_config("contexts/guard-size:0");
    sg::ActorPtr actor = sg::Actor::init("", host);
    actor->set_stacksize(std::exchange(own_stack_kib, SWITCHING_STACK_KIB));
    actor->start([stack = ts_actor_stack_new(stack_bytes, guards_stacks), stack_bytes, body, data] {
        TsFiber own{}, fiber{};
        ts_fiber_reset(&fiber, stack, stack_bytes, body, data);
        ts_fiber_switch(&own, &fiber);
    });
    return actor;
}

void ts_engine_retire_rank()
{
    for (TsSignal never{};;)
        ts_signal_wait(&never);
}

void ts_engine_spawn_rank(sg_host_t host, TsCallback *body, gpointer data)
{
    create_actor(host, rank_stack_bytes, body, data);
}

void ts_engine_spawn_program(sg_host_t host, gsize stack_bytes, TsCallback *body, gpointer data)
{
    create_actor(host, stack_bytes, body, data);
}

namespace
{

// An actor that does one task after another, each on the host that it names. Making one takes far longer.
struct Worker {
    sg::ActorPtr actor;
    TsSignal wake;
    sg::Host *host;
    void (*task)(Worker *worker);
    Call call; // the body to run, or what to tell of a flow's arrival

    // If it carries flows.
    sg::Mailbox *mailbox;
    gint64 bytes;
};

using Workers = std::vector<Worker *>;

Worker *take_worker(Workers &idle)
{
    static auto *all = new std::deque<Worker>; // their actors outlast static objects
    if (idle.empty())
        return &all->emplace_back();
    Worker *worker = idle.back();
    idle.pop_back();
    return worker;
}

void serve(gpointer data)
{
    for (auto *worker = static_cast<Worker *>(data);; ts_signal_wait(&worker->wake))
        worker->task(worker);
}

// From a callback.
void start_task(Worker *worker, gsize stack_bytes)
{
    if (worker->actor != nullptr) {
        worker->actor->set_host(worker->host);
        ts_signal_raise(&worker->wake);
        return;
    }
    worker->actor = create_actor(worker->host, stack_bytes, serve, worker);
}

Workers idle_workers, idle_carriers;

void work(Worker *worker)
{
    worker->call.callback(worker->call.data);
    idle_workers.push_back(worker);
}

} // namespace

void ts_engine_spawn_worker(sg_host_t host, TsCallback *body, gpointer data)
{
    Worker *worker = take_worker(idle_workers);
    worker->host = host;
    worker->task = work;
    worker->call = {body, data};
    ts_engine_at(
        0, [](gpointer taken) { start_task(static_cast<Worker *>(taken), rank_stack_bytes); }, worker);
}

/* ---- The platform ---- */

static void end_flow(gpointer data)
{
    auto *carrier = static_cast<Worker *>(data);
    carrier->mailbox->clear();
    idle_carriers.push_back(carrier);
    carrier->call.callback(carrier->call.data);
}

static void carry_flow(Worker *carrier)
{
    carrier->mailbox->put_init(carrier, carrier->bytes)->wait();
    ts_engine_at(0, end_flow, carrier);
}

// In SimGrid 3.32, flows from host to host take a time that is quadratic in those under way. So an actor puts
// each into a mailbox of its own. That has a rank as its permanent receiver, so the flow starts at once.
void ts_engine_start_flow(sg_host_t from, sg_host_t to, gint64 bytes, TsCallback *arrived, gpointer data)
{
    const gsize stack_bytes = 32 * KIB;
    static guint mailboxes;
    Worker *carrier = take_worker(idle_carriers);
    if (carrier->mailbox == nullptr)
        carrier->mailbox = sg::Mailbox::by_name("flow" + std::to_string(mailboxes++));
    if (to->get_data<sg::Actor>() == nullptr)
        to->set_data(to->get_all_actors().front().get());
    carrier->mailbox->set_receiver(to->get_data<sg::Actor>());
    carrier->host = from;
    carrier->task = carry_flow;
    carrier->bytes = bytes;
    carrier->call = {arrived, data};
    start_task(carrier, stack_bytes);
}

GPtrArray *ts_engine_route(sg_host_t from, sg_host_t to, double *latency_s)
{
    std::vector<sg::Link *> links;
    from->route_to(to, links, latency_s);
    GPtrArray *route = g_ptr_array_sized_new(links.size());
    for (sg::Link *link : links)
        g_ptr_array_add(route, link);
    return route;
}

template <typename Part> static Part *find_part(const char *path, gint64 number, const char *part)
{
    std::string name = "cg" + std::to_string(number) + "-" + part;
    Part *found = Part::by_name_or_null(name);
    if (found == nullptr)
        ts_fail(TS_ERROR_INPUT, "%s: it lacks '%s'; 'taihusim platform' prints a whole file", path,
                name.c_str());
    return found;
}

sg_host_t ts_part_host(const char *path, gint64 number, const char *part)
{
    return find_part<sg::Host>(path, number, part);
}

sg_link_t ts_part_link(const char *path, gint64 number, const char *part)
{
    return find_part<sg::Link>(path, number, part);
}
