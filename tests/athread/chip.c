/* What a program sees of the chip that it is built for, and loops whose time depends on the lanes. */
#include "cases.h"

#define COUNT 2048

typedef float floatv16 __attribute__((ext_vector_type(16)));

#ifdef __sw_slave__
__thread_local float x[COUNT], y[COUNT];
__thread_local double u[COUNT], v[COUNT];

#define TIMED(name, count, step, last)    \
    began = RTC();                        \
    for (int i = 0; i < (count); i++)     \
        step;                             \
    printf(name " %lu\n", RTC() - began); \
    printf(name "_last %g\n", last)

void loops(void)
{
    for (int i = 0; i < COUNT; i++)
        u[i] = x[i] = i, v[i] = y[i] = 1;
    unsigned long began;
    TIMED("floats", COUNT, y[i] += 2 * x[i], y[COUNT - 1]);
    TIMED("doubles", COUNT, v[i] += 2 * u[i], v[COUNT - 1]);
    TIMED("floatv4", COUNT / 4, ((floatv4 *)y)[i] += 2 * ((floatv4 *)x)[i], y[COUNT - 1]);
    TIMED("floatv16", COUNT / 16, ((floatv16 *)y)[i] += 2 * ((floatv16 *)x)[i], y[COUNT - 1]);
}

void sizes(void)
{
    char on_stack[40];
    void *first = ldm_malloc(1), *second = ldm_malloc(1);
    printf("lanes %d\nldm %d\n", __taihusim_lanes_f32__, __taihusim_ldm_bytes__);
    printf("free %zu\n", get_allocatable_size());
    printf("misaligned %zu\n",
           ((size_t)x | (size_t)on_stack | (size_t)first | (size_t)second) % (4 * __taihusim_lanes_f32__));
}

#else
extern SLAVE_FUN(loops)();
extern SLAVE_FUN(sizes)();

int main(int argc, char **argv)
{
    athread_init();
    CHOOSE(loops) CHOOSE(sizes) athread_join();
    athread_task_info();
    printf("cgs %d\n", __cgnum);
    return 0;
}
#endif
