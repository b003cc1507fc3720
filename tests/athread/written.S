/* The assembly that written.c calls. */
#define ROUNDS 1000
#define FUNCTION(name) .align 4; .ent name; .globl name; name:

        .set noreorder
        .arch sw3
        .section .tdata_local, "waT", "progbits"
        .align 5
        .globl tally
scratch: .skip 32
tally:  .quad 100

        .data
        .align 3
        .globl primes, second_prime
primes: .short 2, 3, 5, 7
second_prime: .quad primes + 2
        .comm shared_word, 8, 8

        .section .rodata
        .ascii "abc"
        .org 8
format: .asciz "%s #%d; %.2f %ld %d %g %d\n"
word:   .byte 0x41, 0102, 0
        .align 3
reals:  .double 2.5, 1e-3

        .section .text1, "ax", "progbits"

# ---- Calls ----

# (int, unsigned char, float, double, long *, short, int, double, long): their sum
FUNCTION(add_nine)
        ldi $sp,-48($sp)
        ldl $1,0($20)
        addl $16,$17,$0; addl $0,$1,$0; addl $0,$21,$0
        ldw $1,48($sp)
        ldl $2,64($sp)
        addl $0,$1,$0; addl $0,$2,$0
        fcvtld $0,$0
        fldd $1,56($sp)
        faddd $0,$18,$0; faddd $0,$19,$0; faddd $0,$1,$0
        ldi $sp,48($sp)
        ret $31,($26),1
        .end add_nine

FUNCTION(twice)
        vadds $16,$16,$0
        ret

FUNCTION(subtract)
        subl $16,$17,$0
        ret

FUNCTION(factorial)
        mov 1,$0
        ble $16,1f
        ldi $sp,-16($sp)
        stl $26,0($sp); stl $16,8($sp)
        subl $16,1,$16
        bsr $26,factorial
        ldl $26,0($sp); ldl $16,8($sp)
        ldi $sp,16($sp)
        mull $0,$16,$0
1:      ret

# A routine of its own, with registers of its own choice.
FUNCTION(fourth_power)
        mov $16,$5
        bsr $23,square
        bsr $23,square
        mov $5,$0
        ret
square: mull $5,$5,$5
        ret $31,($23),1

# weigh(1, 2, 3, 4, 5, x, 7, x), in C, and the root of that
FUNCTION(call_c)
        ldi $sp,-32($sp)
        stl $26,16($sp)
        vfmov $16,$21
        fstd $16,8($sp)
        mov 1,$16; mov 2,$17; mov 3,$18; mov 4,$19; mov 5,$20; mov 7,$1
        stl $1,0($sp)
        bsr $26,weigh
        vfmov $0,$16
        ldl $27,sqrt($gp) !literal
        call $26,($27),0
        ldl $26,16($sp)
        ldi $sp,32($sp)
        ret

FUNCTION(own_id)
        ldi $16,-1($31)
        br athread_get_id

FUNCTION(print)
        ldi $sp,-32($sp)
        stl $26,16($sp)
        ldl $16,.rodata($gp) !literal
        ldl $17,word($gp) !literal
        ldih $1,reals($gp) !gprelhigh
        fldd $19,reals($1) !gprellow
        fldd $2,reals+8($1) !gprellow
        ldi $16,8($16)
        ldi $18,-7; ldih $20,0x4000; s8addl $20,$31,$20; mov 9,$21
        fstd $2,0($sp); stl $21,8($sp)
        bsr $26,printf
        ldl $26,16($sp)
        ldi $sp,32($sp)
        ret

# ---- Data ----

# tally += _MYID + in_ldm + *second_prime
FUNCTION(count)
        ldih $1,_MYID($31) !tprelhi
        ldw $1,_MYID($1) !tprello
        ldih $2,in_ldm($31) !tprelhi
        ldw $2,in_ldm($2) !tprello
        ldl $3,second_prime($gp) !literal
        ldl $3,0($3)
        ldhu $3,0($3)
        ldih $4,tally($31) !tprelhi
        ldi $4,tally($4) !tprello
        addw $4,0,$4                    # an address of the LDM fits in 32 bits
        ldl $0,0($4)
        addl $0,$1,$0; addl $0,$2,$0; addl $0,$3,$0
        stl $0,0($4)
        ret

# A kernel: each CPE fetches its four doubles by a descriptor of its own making, and returns their squares.
FUNCTION(square_all)
        ldi $sp,-96($sp)
        stl $26,64($sp); stl $9,72($sp); stl $10,80($sp)
        rcsr $1,0
        sll $1,5,$1
        addl $16,$1,$9
        mov 32,$16
        bsr $26,ldm_malloc
        mov $0,$10
        vstd $31,0($sp)
        mov 32,$1; stw $1,0($sp)
        mov 1,$1; stb $1,7($sp)
        ldi $1,32($sp); sth $1,8($sp)
        stw $31,32($sp)
        vldd $2,0($sp)
        dma $2,$9,$10
1:      ldw $1,32($sp)                  /* waits */
        beq $1,1b
        vldd $3,0($10)
        vmuld $3,$3,$3
        vstd $3,0($10)
        vinsw $31,$2,1,$2
        dma $2,$9,$10
1:      ldw $1,32($sp)
        cmpeq $1,2,$1
        beq $1,1b
        mov $10,$16; mov 32,$17
        bsr $26,ldm_free
        ldl $26,64($sp); ldl $9,72($sp); ldl $10,80($sp)
        ldi $sp,96($sp)
        ret

# ---- Times: each returns the cycles of ROUNDS rounds ----

#define TIMED(name, ...)                                                             \
        FUNCTION(name) ldi $sp,-32($sp); stl $sp,0($sp); mov $sp,$6; ldi $1,ROUNDS;  \
        rcsr $2,4;                                                                   \
1:      __VA_ARGS__; bgt $1,1b;                                                      \
        rcsr $0,4; subl $0,$2,$0; ldi $sp,32($sp); ret
#define COUNT subl $1,1,$1

TIMED(chain, vmad $3,$4,$5,$5; COUNT)
TIMED(spread, vmuld $3,$3,$3; COUNT; vmuld $4,$4,$4; vmuld $5,$5,$5; vmuld $7,$7,$7; vmuld $8,$8,$8; \
      vmuld $9,$9,$9; vmuld $10,$10,$10; vmuld $11,$11,$11)
TIMED(divide, vdivd $3,$4,$5; COUNT)
TIMED(chase, ldl $6,0($6); COUNT)
TIMED(rewrite, vmuld $3,$3,$4; vldd $4,0($sp); COUNT)
TIMED(load_late, vldd $3,0($sp); vaddd $3,$3,$4; vldd $5,0($sp); vaddd $5,$5,$7; COUNT)
TIMED(load_early, vldd $3,0($sp); vldd $5,0($sp); COUNT; vaddd $3,$3,$4; vaddd $5,$5,$7)
TIMED(not_taken, COUNT; bne $31,2f; nop; 2:)
TIMED(taken, COUNT; beq $31,2f; nop; 2:)

# A choice among cases, laid out as sw5cc does: the first lies behind its test, and the others ahead.
FUNCTION(dispatch)
        ldi $1,ROUNDS
        rcsr $2,4
        br 2f
1:      COUNT; ble $1,4f
2:      beq $16,1b
        cmpeq $16,1,$3; bne $3,3f
        cmpeq $16,2,$3; bne $3,3f
        cmpeq $16,3,$3; bne $3,3f
4:      rcsr $0,4; subl $0,$2,$0
        ret
3:      br 1b

# ---- Mistakes ----

FUNCTION(store_at)
        bsr $23,put_zero                /* calls the store */
        ret
put_zero:
        vstd $31,0($16)                 /* stores */
        ret $31,($23),1

FUNCTION(load_from)
        vldd $0,0($16)                  /* loads */
        ret

FUNCTION(deep_frame)
        ldih $sp,-1($sp)                /* overflows */
        ldih $sp,1($sp)
        ret

FUNCTION(lonely_get)
        getr $0                         /* gets */
        ret
