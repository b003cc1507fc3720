// Switches stacks, and tells AddressSanitizer, which cannot follow by itself.
#include "machine/mesh/fiber.h"

#include <boost/context/detail/fcontext.hpp>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

namespace context = boost::context::detail;

namespace
{

struct Switch {
    TsFiber *from, *to;
};

// On the new stack. `locals` is what the sanitizer kept for this fiber when it last left.
TsFiber *arrive(context::transfer_t transfer, [[maybe_unused]] void *locals)
{
    Switch made = *static_cast<Switch *>(transfer.data);
    made.from->context = transfer.fctx;
#ifdef __SANITIZE_ADDRESS__
    const void *stack = nullptr;
    __sanitizer_finish_switch_fiber(locals, &stack, &made.from->stack_bytes);
    made.from->stack = static_cast<const char *>(stack);
#endif
    return made.to;
}

void enter(context::transfer_t transfer)
{
    TsFiber *fiber = arrive(transfer, nullptr);
    fiber->body(fiber->data);
}

} // namespace

void ts_fiber_forget([[maybe_unused]] const TsFiber *fiber)
{
#ifdef __SANITIZE_ADDRESS__
    __asan_unpoison_memory_region(fiber->stack, fiber->stack_bytes);
#endif
}

void ts_fiber_reset(TsFiber *fiber, char *stack, gsize stack_bytes, void (*body)(gpointer data),
                    gpointer data)
{
    ts_fiber_forget(fiber);
    *fiber = {context::make_fcontext(stack + stack_bytes, stack_bytes, enter), stack, stack_bytes, body,
              data};
}

void ts_fiber_switch(TsFiber *from, TsFiber *to)
{
    Switch made = {from, to};
    void *locals = nullptr;
#ifdef __SANITIZE_ADDRESS__
    __sanitizer_start_switch_fiber(&locals, to->stack, to->stack_bytes);
#endif
    context::transfer_t transfer = context::jump_fcontext(to->context, &made);
    arrive(transfer, locals);
}
