/* The athread interface, a kernel for each part. They check themselves against plain C. */
#include <assert.h>
#include <math.h>
#include <simd.h>
#include <string.h>

#include "cases.h"

int matrix[64][64], transposed[64][64], tickets, taken[64];
long sum;
volatile int request, answer;

#ifdef __sw_slave__
__thread_local volatile int reply;
__thread_local int line[64], spawns = 10, *last = &line[63];
__thread_local_fix volatile long mailbox;
__thread int own_in_memory;
__thread_kernel("first") char first_overlay[40000];
__thread_kernel("second") char second_overlay[40000];

/* A column of the matrix comes by the library, and goes back as a row by a descriptor. */
void strides(void)
{
    int id = athread_get_id(-1);
    reply = 0;
    athread_get(PE_MODE, &matrix[0][id], line, sizeof line, &reply, 0, 63 * 4, 4);
    while (reply != 1)
        continue;
    asm volatile("memb");
    dma_desc put;
    dma_set_op(&put, DMA_PUT);
    dma_set_mode(&put, PE_MODE);
    dma_set_size(&put, sizeof line);
    dma_set_reply(&put, &reply);
    dma(put, (long)transposed[id], (long)line);
    dma_wait(&reply, 2);
    athread_syn(ARRAY_SCOPE, 0xffff);
    assert(transposed[63 - id][5] == matrix[5][63 - id]);

    /* The even values of this CPE's row, by the instruction itself. */
    athread_syn(ARRAY_SCOPE, 0xffff);
    dma_set_size(&put, 32 * 4);
    dma_set_bsize(&put, 4);
    dma_set_stepsize(&put, 4);
    asm volatile("dma %0, %1, %2" : : "r"(put), "r"(matrix[id]), "r"(line), "r"(&reply) : "memory");
    dma_wait(&reply, 3);
    assert(matrix[id][6] == 3 * 64 + id && matrix[id][7] == id * 64 + 7);
}

void broadcast(void)
{
    line[1] = -1;
    reply = 0;
    athread_syn(ARRAY_SCOPE, 0xffff);
    if (_MYID == 0) {
        athread_get(BCAST_MODE, matrix[2], line, sizeof line, &reply, 0x0f, 0, 0);
        dma_wait(&reply, 1);
    }
    int256 mask;
    asm volatile("ldi %0, 0xff\n\tsync %0\n\tsynr %0" : : "r"(mask) : "memory");
    assert(line[1] == (_ROW < 4 ? 2 * 64 + 1 : -1));
}

void storage(void)
{
    assert(spawns++ == 10 + request && last == line + 63);
    own_in_memory += _MYID;
    assert(own_in_memory == (request + 1) * _MYID);
    first_overlay[_MYID] = second_overlay[_MYID] = 0;

    size_t room = get_allocatable_size();
    char *block = ldm_malloc(1000);
    assert((long)block % 32 == 0 && ldm_malloc(room) == NULL);
    ldm_free(block, 1000);
    assert(get_allocatable_size() == room);
    int variable_length[_MYID + 1];
    memcpy(variable_length, matrix[1], sizeof variable_length);
    assert(variable_length[_MYID] == 64 + _MYID);
}

void registers(void)
{
    long row, column, id, empty;
    asm volatile("rcsr %0, 1\n rcsr %1, 2\n sll %0, 3, %2\n addl %2, %1, %2"
                 : "=&r"(row), "=&r"(column), "=r"(id));
    assert(id == _MYID && id == _PEN && row == _ROW && column == _COL);

    floatv4 sent = simd_set_floatv4(id, 1, 2, 3.5), received;
    asm volatile("putr %0,%1\n" : : "r"(sent), "r"((column + 1) % 8) : "memory");
    do
        asm volatile("rcsr %0, 0x34" : "=r"(empty));
    while (empty);
    asm volatile("getr %[to]\n" : [to] "=r"(received) : : "memory", "$1");
    assert(simd_vextf0(received) == row * 8 + (column + 7) % 8 && simd_vextf3(received) == 3.5);

    intv8 numbers = (int)id, other;
    simd_putc(numbers, 8);
    for (int i = 0; i < 7; i++)
        numbers += simd_getc(other);
    assert(simd_vextw7(numbers) == 8 * 28 + 8 * column);
    athread_syn(ROW_SCOPE, column < 4 ? 0x0f : 0xf0);
}

void atomics(void)
{
    int ticket;
    asm volatile("faaw %0, 0(%1)" : "=r"(ticket) : "r"(&tickets) : "memory");
    taken[ticket]++;
    updt_addw(_MYID, &transposed[0][0]);
    athread_syn(ARRAY_SCOPE, 0xffff);
    assert(taken[_MYID] == 1 && transposed[0][0] == 63 * 32);
}

static int are(doublev4 v, double a, double b, double c, double d)
{
    double lanes[4];
    simd_store(v, lanes);
    return lanes[0] == a && lanes[1] == b && lanes[2] == c && lanes[3] == d;
}

void vectors(void)
{
    float values[8] = {1, 2, 3, 4, 5, 6, 7, 8};
    values[0] += request;
    floatv4 low, shifted, same;
    simd_load(low, values);
    simd_loadu(shifted, values + 3);
    simd_loade(same, values + 1);
    doublev4 a = low, b = shifted, padded = {1, 2};
    double first = b;
    assert(first == 4 && are(padded, 1, 2, 0, 0) && are(same * first, 8, 8, 8, 8));
    assert(are(a * b + (doublev4)0.5, 4.5, 10.5, 18.5, 28.5) && are(simd_vnmad(a, a, b), 3, 1, -3, -9));
    assert(are(simd_vshff(a, b, 0x1b), 7, 6, 2, 1) && are(simd_vinsf2(first, a), 1, 2, 4, 4));
    assert(are(simd_vfcmplt(a, (doublev4)3), 2, 2, 0, 0) && are(simd_vselle(a - 2, a, b), 1, 2, 6, 7));
    assert(are(simd_vsqrtd(b * b), 4, 5, 6, 7) && are(simd_vcpys(a - 2.5, b), -4, -5, 6, 7));
    simd_storeu(low, values + 1);
    assert(values[0] == 1 && values[4] == 4 && values[5] == 6);

    intv8 words = simd_set_intv8(1, 2, 3, 4, 5, 6, 7, -8 + request);
    int256 wide = words, minus = -2 + request;
    assert(wide[0] == (2L << 32) + 1 && minus[0] == -2 && minus[3] == -1);
    assert(simd_vextw7(simd_vsraw(words, 1)) == -4 && simd_vextw0((words << 4) | 3) == 19);
    assert(simd_vextw2(simd_vlog(0x96, words, (intv8)1, (intv8)4)) == (3 ^ 1 ^ 4));
    assert(simd_sllow(wide, 64)[1] == wide[0] && fabs(exp(log(first)) - sqrt(16 + request)) < 1e-12);

    assert(are((doublev4)low + (doublev4)(floatv4)b, 5, 7, 9, 11) && (double)b == 4 && (int)words == 1);
    assert((float)(__typeof__(low))(a + b) == 5 && are(simd_vcpyf(first), 4, 4, 4, 4));
    assert(are(simd_v4muld(a, b), 4, 10, 18, 28) && are(simd_vcpyf(values[0]), 1, 1, 1, 1));
    assert(simd_vextw7(simd_vcmpltw(words, (intv8)2)) == 1 &&
           simd_vextw7(simd_vcmpultw(words, (intv8)2)) == 0);
    assert(simd_vextw7(simd_vselltw(words, (intv8)5, (intv8)6)) == 5 &&
           simd_vextw0(simd_vsellbcw(words, (intv8)5, (intv8)6)) == 6);
    assert(simd_ctpopow(minus) == 255 && simd_ctlzow(simd_srlow(minus, 70)) == 70);

    dma_desc_u descriptor = {0};
    dma_set_size(&descriptor, 1), dma_set_bsize(&descriptor, 2), dma_set_op(&descriptor, 3);
    dma_set_mode(&descriptor, 4), dma_set_mask(&descriptor, 5), dma_set_stepsize(&descriptor, 6);
    assert(descriptor.packed.dma_size == 1 && descriptor.packed.stride_bsize == 2);
    assert(descriptor.packed.dma_op == 3 && descriptor.packed.dma_mode == 4);
    assert(descriptor.packed.bcast_mask == 5 && descriptor.packed.stride_length == 6);
    if (_MYID == 0)
        simd_print_intv8(words);
}

/* Later CPEs come to their printf sooner. */
void output(void)
{
    while (RTC() < 1000000 - 1000 * _MYID)
        continue;
    if (_MYID % 21 == 0)
        printf("CPE %d of %d\n", _MYID, athread_get_max_threads());
}

/* One spawn, which answers the MPE through main memory and is ended through the LDM. */
void server(void)
{
    for (int round = 1; _MYID == 0 && round <= 3; round++) {
        while (request != round)
            continue;
        answer = round * round;
    }
    while (mailbox == 0)
        continue;
    mailbox *= 2;
}

#else
#define KERNELS(with) \
    with(strides) with(broadcast) with(storage) with(registers) with(atomics) with(vectors) with(output)
KERNELS(DECLARE)
DECLARE(server)
extern __thread long mailbox;

static void use_server(void)
{
    athread_enter64();
    athread_spawn64(SLAVE_FUN(server), NULL);
    for (int round = 1; round <= 3; round++) {
        request = round;
        while (answer != round * round)
            continue;
    }
    assert(athread_idle() == 0);
    for (int id = 0; id < 64; id++)
        h2ldm(mailbox, id, 0) = id + 1;
    athread_join64();
    assert(h2ldm(mailbox, 20, 0) == 42 && athread_idle() == ~0UL);
    athread_leave64();
}

main(int argc, char **argv)
{
    for (int i = 0; i < 64; i++)
        for (int j = 0; j < 64; j++)
            matrix[i][j] = i * 64 + j;
    athread_init();
    KERNELS(CHOOSE)
    athread_join();
    if (ASKED("storage")) {
        request = 1;
        athread_spawn(storage, NULL);
        athread_join();
    }
    if (ASKED("server"))
        use_server();
    athread_halt();
    puts("done");
}
#endif
