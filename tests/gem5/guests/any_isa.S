// Keeps 5 in a register while it counts down from 200, and then exits with that register's value.
    .globl _start
#if defined(__riscv)
_start:
    li s1, 5
    li t0, 200
again:
    addi t0, t0, -1
    bnez t0, again
    mv a0, s1
    li a7, 93
    ecall
#elif defined(__arm__)
_start:
    mov r4, #5
    mov r5, #200
again:
    subs r5, r5, #1
    bne again
    mov r0, r4
    mov r7, #1
    svc 0
#elif defined(__mips__)
_start:
    li $16, 5
    li $8, 200
again:
    addiu $8, $8, -1
    bnez $8, again
    move $4, $16
    li $2, 4001
    syscall
#elif defined(__powerpc64__)
    .abiversion 2
_start:
    li 14, 5
    li 15, 200
    mtctr 15
again:
    bdnz again
    mr 3, 14
    li 0, 1
    sc
#elif defined(__sparc__)
_start:
    save %sp, -176, %sp
    mov 5, %l1
    mov 200, %l2
again:
    subcc %l2, 1, %l2
    bne again
    nop
    mov %l1, %o0
    mov 1, %g1
    ta 0x6d
#endif
