/* What every file of C++ needs. sunway.h includes it. */
#pragma once
#pragma clang system_header

/* Most headers of gcc 7 brought these two in, and programs count on it. */
#include <limits>
#include <stdint.h>

/* std::string is compiled into the program like any other template, and so is timed and checked. */
#undef _GLIBCXX_EXTERN_TEMPLATE
#define _GLIBCXX_EXTERN_TEMPLATE -1

#ifdef __sw_slave__
#define thread_local __thread
#endif

/* Under -fpermissive, the compiler puts __sw_permit() around a pointer or an integer that only C would
 * convert. */
struct __sw_permitted {
    unsigned long bits;

    template <class To> __attribute__((always_inline, nodebug)) operator To() const
    {
        return (To)bits;
    }
};

template <class From> __SW_INTRINSIC __sw_permitted __sw_permit(From value)
{
    __sw_permitted permitted = {(unsigned long)value};
    return permitted;
}
