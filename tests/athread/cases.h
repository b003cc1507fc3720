/* A test program is one file, compiled for both sides. Its first argument names the kernel to spawn. */
#ifdef __sw_slave__
#include <dma.h>
#include <slave.h>
#else
#include <athread.h>

#define DECLARE(name) extern SLAVE_FUN(name)();
#define CHOOSE(name)                 \
    if (strcmp(argv[1], #name) == 0) \
        athread_spawn(name, NULL);
#define ASKED(name) (strcmp(argv[1], name) == 0)
#endif
