// A standard stream is swapped as bytes. Its pointers lead into itself, to the library's buffers, or to what
// the rank has given it, so they hold whenever the bytes are back in place.
#include "athread/cxx-library.h"

#include <cxxabi.h>

#include <cstring>
#include <exception>
#include <iostream>
#include <mutex>
#include <new>
#include <utility>

namespace
{

struct Streams {
    char in[sizeof std::cin], out[sizeof std::cout], error[sizeof std::cerr], log[sizeof std::clog];
};

Streams read_streams()
{
    Streams streams;
    std::memcpy(streams.in, static_cast<void *>(&std::cin), sizeof streams.in);
    std::memcpy(streams.out, static_cast<void *>(&std::cout), sizeof streams.out);
    std::memcpy(streams.error, static_cast<void *>(&std::cerr), sizeof streams.error);
    std::memcpy(streams.log, static_cast<void *>(&std::clog), sizeof streams.log);
    return streams;
}

void write_streams(const Streams &streams)
{
    std::memcpy(static_cast<void *>(&std::cin), streams.in, sizeof streams.in);
    std::memcpy(static_cast<void *>(&std::cout), streams.out, sizeof streams.out);
    std::memcpy(static_cast<void *>(&std::cerr), streams.error, sizeof streams.error);
    std::memcpy(static_cast<void *>(&std::clog), streams.log, sizeof streams.log);
}

void swap_streams(TsCxxState *from, const TsCxxState *to)
{
    static const Streams first = read_streams();
    Streams now = read_streams();
    if (from->streams == nullptr && std::memcmp(&now, &first, sizeof now) != 0)
        from->streams = g_new(Streams, 1);
    if (from->streams != nullptr)
        *static_cast<Streams *>(from->streams) = now;
    if (from->streams != to->streams)
        write_streams(to->streams != nullptr ? *static_cast<const Streams *>(to->streams) : first);
}

} // namespace

void ts_cxx_swap_state(TsCxxState *from, TsCxxState *to)
{
    swap_streams(from, to);
    if (from->live_exceptions != nullptr)
        from->exceptions = *from->live_exceptions;
    auto *live = reinterpret_cast<TsExceptions *>(abi::__cxa_get_globals());
    *live = to->exceptions;
    to->live_exceptions = live;
}

void ts_cxx_swap_thread(TsCxxThread *from, const TsCxxThread *to)
{
    auto *live = reinterpret_cast<TsExceptions *>(abi::__cxa_get_globals());
    from->exceptions = std::exchange(*live, to->exceptions);
    from->once_callable = std::exchange(std::__once_callable, to->once_callable);
    from->once_call = std::exchange(std::__once_call, to->once_call);
}

gboolean ts_cxx_is_standard_output(gconstpointer stream)
{
    return stream == &std::cout || stream == &std::cerr || stream == &std::clog;
}

char *ts_cxx_describe_exception(void)
{
    const std::type_info *type = abi::__cxa_current_exception_type();
    if (type == nullptr)
        return nullptr;
    g_autofree char *name =
        abi::__cxa_demangle(type->name() + (*type->name() == '*'), nullptr, nullptr, nullptr);
    try {
        throw;
    } catch (const std::exception &exception) {
        return g_strdup_printf("%s ('%s')", name, exception.what());
    } catch (...) {
        return g_strdup(name);
    }
}

void ts_cxx_on_terminate(void (*handler)(void))
{
    std::set_terminate(handler);
}

void ts_cxx_throw_bad_alloc(void)
{
    throw std::bad_alloc();
}
