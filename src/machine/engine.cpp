// The calls to SimGrid that need C++.
#include "machine/engine.h"

#include <simgrid/s4u.hpp>

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

namespace sg = simgrid::s4u;

static std::vector<std::string> settings(gint64 actors, bool computes)
{
    std::vector<std::string> arguments = {
        "taihusim",
        "--log=root.thres:error",
        "--log=ker_engine.app:file:/dev/null", // we report deadlocks ourselves
        "--log=ker_engine.add:no",
        "--cfg=network/model:CM02",
        "--cfg=network/crosstraffic:0",
        "--cfg=network/TCP-gamma:0",
        "--cfg=surf/precision:1e-12",
        "--cfg=debug/verbose-exit:0"};
    // A guard page is a mapping, of which Linux allows 65,530. Without guards, stacks come from malloc, and
    // only their touched pages count as long as they are mapped one by one. 63 KiB and its header fill 16.
    bool many = actors > 8000;
    arguments.emplace_back(many && !computes ? "--cfg=contexts/stack-size:63"
                                             : "--cfg=contexts/stack-size:256");
    if (many) {
        arguments.emplace_back("--cfg=contexts/guard-size:0");
        mallopt(M_MMAP_THRESHOLD, 32768);
        mallopt(M_MMAP_MAX, 1 << 20);
        mallopt(M_TOP_PAD, 0);
    }
#ifdef __SANITIZE_ADDRESS__
    arguments.emplace_back("--cfg=contexts/factory:thread"); // the sanitizer cannot follow other stacks
#endif
    return arguments;
}

char *ts_engine_start(const char *platform_xml, gint64 actors, gboolean computes)
{
    std::vector<std::string> arguments = settings(actors, computes);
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

void ts_engine_spawn(sg_host_t host, void (*body)(gpointer data), gpointer data)
{
    sg::Actor::create("", host, [body, data] { body(data); });
}

void ts_engine_run(void (*on_deadlock)(gpointer data), gpointer data)
{
    sg::Engine::on_deadlock_cb([on_deadlock, data] { on_deadlock(data); });
    sg::Engine::get_instance()->run();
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
