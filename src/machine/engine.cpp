// SimGrid's C++ interface, behind the calls of engine.h.
#include "machine/engine.h"

#include <simgrid/kernel/Timer.hpp>
#include <simgrid/s4u.hpp>
#include <simgrid/semaphore.h>

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

namespace sg = simgrid::s4u;

/* ---- The run ---- */

constexpr gsize KIB = 1024;
// A guard page splits a mapping, of which Linux allows 65,530.
constexpr gint64 MOST_GUARDED_RANKS = 8000;

static unsigned rank_stack_kib;

gsize ts_engine_stack_bytes(gint64 ranks, gboolean computes)
{
    return (ranks > MOST_GUARDED_RANKS && !computes ? 63 : 256) * KIB;
}

static std::vector<std::string> settings(gint64 ranks)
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
    if (ranks > MOST_GUARDED_RANKS)
        arguments.emplace_back("--cfg=contexts/guard-size:0");
#ifdef __SANITIZE_ADDRESS__
    arguments.emplace_back("--cfg=contexts/factory:thread"); // the sanitizer cannot follow other stacks
#endif
    return arguments;
}

char *ts_engine_start(const char *platform_xml, gint64 ranks, gboolean computes)
{
    rank_stack_kib = ts_engine_stack_bytes(ranks, computes) / KIB;
    // A stack without a guard page comes from calloc(), which leaves alone the memory that it has just taken
    // from the kernel. If it keeps none in hand, only the pages that an actor touches are ever held.
    mallopt(M_TOP_PAD, 0);
    std::vector<std::string> arguments = settings(ranks);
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
    // SimGrid's handlers would print a backtrace; the parent process reports these instead.
    signal(SIGSEGV, SIG_DFL);
    signal(SIGBUS, SIG_DFL);
    signal(SIGINT, SIG_IGN);
    return nullptr;
}

void ts_engine_run(TsCallback *on_deadlock, gpointer data)
{
    // The ranks have their stacks. Nothing bounds the number of the other actors.
    sg::Engine::set_config("contexts/guard-size:0");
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

void ts_signal_wait(TsSignal *signal)
{
    if (signal->semaphore == nullptr)
        signal->semaphore = sg_sem_init(0);
    signal->is_awaited = TRUE;
    signal->semaphore->acquire();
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

// calloc() still clears the lowest pages of a stack. An actor gives them back as it starts.
static void return_cleared_pages(unsigned stack_kib)
{
    const gsize margin_bytes = KIB; // more than the frames above this one
    static const auto page_bytes = static_cast<gsize>(sysconf(_SC_PAGESIZE));
    auto frame = reinterpret_cast<gsize>(__builtin_frame_address(0));
    gsize first = (frame - stack_kib * KIB + margin_bytes) / page_bytes + 1,
          end = (frame - margin_bytes) / page_bytes;
    if (end > first)
        madvise(GSIZE_TO_POINTER(first * page_bytes), (end - first) * page_bytes, MADV_DONTNEED);
}

static sg::ActorPtr create_actor(sg::Host *host, unsigned stack_kib, TsCallback *body, gpointer data)
{
    sg::ActorPtr actor = sg::Actor::init("", host);
    actor->set_stacksize(stack_kib);
    actor->start([stack_kib, body, data] {
        return_cleared_pages(stack_kib);
        body(data);
        ts_engine_retire_rank();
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
    create_actor(host, rank_stack_kib, body, data);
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
    if (idle.empty())
        return new Worker{};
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
void start_task(Worker *worker, unsigned stack_kib)
{
    if (worker->actor != nullptr) {
        worker->actor->set_host(worker->host);
        ts_signal_raise(&worker->wake);
        return;
    }
    worker->actor = create_actor(worker->host, stack_kib, serve, worker);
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
        0, [](gpointer taken) { start_task(static_cast<Worker *>(taken), rank_stack_kib); }, worker);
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
    const unsigned stack_kib = 24;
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
    start_task(carrier, stack_kib);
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
