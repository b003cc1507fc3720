/* What every file of C++ needs. sunway.h includes it. */
#pragma once
#pragma clang system_header

#include <bits/c++config.h>

/* std::string is compiled into the program like any other template, and so is timed and checked. */
#undef _GLIBCXX_EXTERN_TEMPLATE
#define _GLIBCXX_EXTERN_TEMPLATE -1

/* The headers of gcc 7 included more of each other than today's do, and programs count on it. A file that
 * does not compile is tried again with these. */
#ifdef __SW_MORE_HEADERS
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <functional>
#include <iterator>
#include <limits>
#include <memory>
#include <stdexcept>
#include <string>
#include <tuple>
#include <typeinfo>
#include <utility>
#endif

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
