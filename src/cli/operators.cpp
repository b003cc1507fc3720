// The program's own new and delete, which the C++ library calls too. A compiled program's block may be freed
// there. They are not in libtaihusim, whose users keep theirs.
#include <cstdlib>
#include <new>

#include "athread/cxx.h"

void *operator new(std::size_t bytes)
{
    void *block = std::malloc(bytes);
    if (block == nullptr)
        throw std::bad_alloc();
    ts_cxx_note_new(block);
    return block;
}

void operator delete(void *block) noexcept
{
    if (!ts_cxx_take_delete(block))
        std::free(block);
}

void operator delete(void *block, std::size_t) noexcept
{
    operator delete(block);
}
