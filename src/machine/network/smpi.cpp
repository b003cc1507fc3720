// Starts SMPI, and gives the messages of its one-sided calls the protocol's overheads. It does not time the
// host, and it does not copy the program: the caller gives each rank its own globals.
#include <simgrid/s4u.hpp>

#include "machine/network/protocol.h"
#include "machine/network/smpi.h"

namespace sg = simgrid::s4u;

namespace
{

const char *const instance = "program";

TsMpe *running_mpe()
{
    return sg::Actor::self()->get_data<TsMpe>();
}

double send_s(size_t bytes, sg::Host * /*from*/, sg::Host *to)
{
    TsMpe *mpe = running_mpe();
    if (mpe->clock_stopped != 0)
        return 0;
    ts_message_count(mpe, std::stol(to->get_name().substr(strlen("node"))), static_cast<gint64>(bytes));
    return ts_send_overhead_s(&mpe->system->machine, static_cast<double>(bytes));
}

double receive_s(size_t bytes, sg::Host * /*from*/, sg::Host * /*to*/)
{
    const TsMpe *mpe = running_mpe();
    return mpe->clock_stopped != 0 ? 0
                                   : ts_receive_overhead_s(&mpe->system->machine, static_cast<double>(bytes));
}

void configure(const TsMachine &machine)
{
    std::string eager_limit = std::to_string(static_cast<long>(machine.mpi_eager_limit_bytes) + 1);
    // A test of a one-sided request that fails costs what any other does.
    std::array<char, G_ASCII_DTOSTR_BUF_SIZE> digits{};
    std::string poll_s = g_ascii_dtostr(digits.data(), digits.size(), ts_poll_overhead_s(&machine));
    for (const std::string &setting : std::vector<std::string>{
             "smpi/simulate-computation:no",
             "smpi/send-is-detached-thresh:" + eager_limit,
             "smpi/test:" + poll_s,
             "smpi/grow-injected-times:no",
             "smpi/errors-are-fatal:no", // the caller names the line
             "smpi/pedantic:no",
             "smpi/barrier:ompi_recursivedoubling",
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
        sg::ActorPtr actor = sg::Actor::init(std::to_string(mpe->id), system->hosts[mpe->node]);
        actor->set_stacksize(stack_bytes / 1024);
        actor->set_property("instance_id", instance);
        actor->set_property("rank", std::to_string(mpe->id));
        actor->set_data(mpe);
        actor->start([body, mpe, data] { body(mpe, data); });
    }
}
