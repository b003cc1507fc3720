/* A tile of C += A B, at one vector multiply-add a cycle.
 *
 *     void tile_get_get(const double *a, const double *b, double *c);   and _get_send, _send_get, _send_send
 *
 * A round takes four elements of A and four vectors of B, and adds their 16 products to 16 sums. One CPE of
 * each row loads A and broadcasts it, and one of each column B; the others get them. The multiply-adds take
 * one pipe, and all else fits beside them in the other. A sum is next used 16 cycles later, so none waits. */
#include "gemm.h"

#define A $16
#define B $17
#define C $18
#define ROUNDS $19
#define A0 $20
#define A1 $21
#define A2 $27
#define A3 $28
#define B0 $22
#define B1 $23
#define B2 $24
#define B3 $25

#define SEND_A(to, row) ldder to, row * DEPTH * 8(A)
#define SEND_B(to, column) vldc to, column * 32(B)
#define GET_A(to, row) getr to
#define GET_B(to, column) getc to
#define NOTHING(...)
#define AS_IT_IS(...) __VA_ARGS__

/* A line is a cycle. An operand is replaced as soon as its last product has issued, and the order of the
 * products leaves each load its 4 cycles. The last round fetches nothing for a next one. */
#define ROUND(FETCH_A, FETCH_B, MORE)                     \
    vmad A0, B0, $0, $0;    FETCH_A(A3, 3);               \
    vmad A0, B1, $1, $1;    FETCH_B(B3, 3);               \
    vmad A0, B2, $2, $2;    MORE(addl A, 8, A);           \
    vmad A1, B0, $4, $4;    MORE(ldi B, SIDE * 8(B));     \
    vmad A1, B1, $5, $5;    MORE(subw ROUNDS, 1, ROUNDS); \
    vmad A1, B2, $6, $6;                                  \
    vmad A2, B0, $8, $8;                                  \
    vmad A2, B1, $9, $9;                                  \
    vmad A2, B2, $10, $10;                                \
    vmad A3, B0, $12, $12;  MORE(FETCH_B(B0, 0));         \
    vmad A0, B3, $3, $3;    MORE(FETCH_A(A0, 0));         \
    vmad A3, B1, $13, $13;  MORE(FETCH_B(B1, 1));         \
    vmad A1, B3, $7, $7;    MORE(FETCH_A(A1, 1));         \
    vmad A3, B2, $14, $14;  MORE(FETCH_B(B2, 2));         \
    vmad A2, B3, $11, $11;  MORE(FETCH_A(A2, 2));         \
    vmad A3, B3, $15, $15;  MORE(bgt ROUNDS, 1b)

#define ROW(move, row, s0, s1, s2, s3) \
    move s0, row * SIDE * 8 + 0(C);    \
    move s1, row * SIDE * 8 + 32(C);   \
    move s2, row * SIDE * 8 + 64(C);   \
    move s3, row * SIDE * 8 + 96(C)
#define SUMS(move)                  \
    ROW(move, 0, $0, $1, $2, $3);   \
    ROW(move, 1, $4, $5, $6, $7);   \
    ROW(move, 2, $8, $9, $10, $11); \
    ROW(move, 3, $12, $13, $14, $15)

/* $9 to $15 are the caller's. */
#define SAVED(move)                                                          \
    move $9, 0($sp); move $10, 8($sp); move $11, 16($sp); move $12, 24($sp); \
    move $13, 32($sp); move $14, 40($sp); move $15, 48($sp)

#define BEGIN(name, FETCH_A, FETCH_B)         \
    .globl name; name:                        \
    ldi $sp, -64($sp); ldi ROUNDS, DEPTH - 1; \
    SAVED(stl); SUMS(vldd);                   \
    FETCH_B(B0, 0); FETCH_A(A0, 0); FETCH_B(B1, 1); FETCH_A(A1, 1); FETCH_B(B2, 2); FETCH_A(A2, 2)
#define END SUMS(vstd); SAVED(ldl); ldi $sp, 64($sp); ret $31, ($26), 1

        .section .text1, "ax", "progbits"

        BEGIN(tile_get_get, GET_A, GET_B)
1:      ROUND(GET_A, GET_B, AS_IT_IS)
        ROUND(GET_A, GET_B, NOTHING)
        END

        BEGIN(tile_get_send, GET_A, SEND_B)
1:      ROUND(GET_A, SEND_B, AS_IT_IS)
        ROUND(GET_A, SEND_B, NOTHING)
        END

        BEGIN(tile_send_get, SEND_A, GET_B)
1:      ROUND(SEND_A, GET_B, AS_IT_IS)
        ROUND(SEND_A, GET_B, NOTHING)
        END

        BEGIN(tile_send_send, SEND_A, SEND_B)
1:      ROUND(SEND_A, SEND_B, AS_IT_IS)
        ROUND(SEND_A, SEND_B, NOTHING)
        END
