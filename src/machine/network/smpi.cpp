// Sets SMPI from the platform's constants. It does not time the host, and it does not copy the program: the
// caller gives each rank its own globals.
#include <simgrid/s4u.hpp>
#include <smpi/smpi.h>

#include "machine/network/smpi.h"

namespace sg = simgrid::s4u;

namespace
{

const char *const instance = "program";

TsMpe *running_mpe()
{
    return sg::Actor::self()->get_data<TsMpe>();
}

bool is_eager(const TsMachine &machine, size_t bytes)
{
    return static_cast<double>(bytes) <= machine.mpi_eager_limit_bytes;
}

long number_of(const sg::Host *node)
{
    return std::stol(node->get_name().substr(strlen("node")));
}

TsReach reach_of(const TsMachine &machine, const sg::Host *from, const sg::Host *to)
{
    auto width = static_cast<long>(machine.supernode_nodes);
    if (from == to)
        return TS_REACH_NODE;
    return number_of(from) / width == number_of(to) / width ? TS_REACH_SUPERNODE : TS_REACH_MACHINE;
}

double send_s(size_t bytes, sg::Host *from, sg::Host *to)
{
    TsMpe *mpe = running_mpe();
    const TsMachine &machine = mpe->system->machine;
    if (mpe->clock_stopped != 0)
        return 0;
    mpe->ledger.bytes[TS_TRAFFIC_NETWORK] += bytes;
    mpe->ledger.sent_bytes[reach_of(machine, from, to)] += bytes;
    if (!is_eager(machine, bytes))
        ts_links_begin_long(mpe->system->links, number_of(from), number_of(to), static_cast<gint64>(bytes));
    return machine.mpi_send_overhead_s +
           (is_eager(machine, bytes) ? bytes / machine.mpi_eager_bandwidth : machine.mpi_handshake_s);
}

double receive_s(size_t /*bytes*/, sg::Host * /*from*/, sg::Host * /*to*/)
{
    const TsMpe *mpe = running_mpe();
    return mpe->clock_stopped != 0 ? 0 : mpe->system->machine.mpi_receive_overhead_s;
}

void configure(const TsMachine &machine)
{
    std::string eager_limit = std::to_string(static_cast<long>(machine.mpi_eager_limit_bytes) + 1);
    // A test that fails costs what a look at the queues does, and at least enough for time to pass.
    std::array<char, G_ASCII_DTOSTR_BUF_SIZE> digits{};
    std::string poll_s =
        g_ascii_dtostr(digits.data(), digits.size(), std::max(machine.mpi_receive_overhead_s / 2, 1e-7));
    for (const std::string &setting : std::vector<std::string>{
             "smpi/simulate-computation:no",
             "smpi/send-is-detached-thresh:" + eager_limit,
             "smpi/async-small-thresh:" + eager_limit,
             "smpi/test:" + poll_s,
             "smpi/iprobe:" + poll_s,
             "smpi/grow-injected-times:no",
             "smpi/errors-are-fatal:no", // the caller names the line
             "smpi/pedantic:no",
             "smpi/barrier:ompi_recursivedoubling",
             "smpi/allgather:bruck",
         })
        sg::Engine::set_config(setting);
    smpi_register_op_cost_callback(SmpiOperation::SEND, send_s);
    smpi_register_op_cost_callback(SmpiOperation::ISEND, send_s);
    smpi_register_op_cost_callback(SmpiOperation::RECV, receive_s);
}

} // namespace

void ts_smpi_start(TsSystem *system, gsize stack_bytes, void (*body)(TsMpe *mpe, gpointer data),
                   gpointer data)
{
    smpi_init_options();
    configure(system->machine);
    SMPI_init();
    SMPI_app_instance_register(instance, nullptr, static_cast<int>(system->count));
    for (TsMpe *mpe = system->mpes; mpe < system->mpes + system->count; mpe++) {
        sg::ActorPtr actor = sg::Actor::init(std::to_string(mpe->id), mpe->node.host);
        actor->set_stacksize(stack_bytes / 1024);
        actor->set_property("instance_id", instance);
        actor->set_property("rank", std::to_string(mpe->id));
        actor->set_data(mpe);
        actor->start([body, mpe, data] { body(mpe, data); });
    }
}

void ts_smpi_retire(TsMpe *mpe)
{
    for (;;)
        ts_signal_wait(&mpe->wake);
}

void ts_smpi_received(TsMpe *mpe, gint64 bytes)
{
    const TsMachine &machine = mpe->system->machine;
    if (is_eager(machine, bytes))
        return;
    // SMPI does not tell when the message set out. It was no later than this.
    double began_s =
        sg::Engine::get_clock() - bytes / std::max(machine.network_bandwidth, machine.mpi_local_bandwidth);
    gint64 node = mpe->node.number;
    while (double left_s = ts_links_long_left_s(mpe->system->links, node, node, bytes, began_s))
        sg::this_actor::sleep_for(left_s);
    sg::this_actor::sleep_for(machine.mpi_receive_overhead_s + machine.mpi_handshake_s);
}

void ts_smpi_work(const TsMpe *mpe, double seconds)
{
    sg::this_actor::sleep_for(seconds * mpe->slowdown);
}
