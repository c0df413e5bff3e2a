# Adds 1, 2, 4 and 8 in four instructions of one 32-byte block, and then 16 times `cell`, which a
# store has made 1. It exits with the sum, 31.
    .option norvc
    .option norelax
    .globl _start
_start:
    lla a1, cell
    li t1, 1
    sd t1, 0(a1)
    li s1, 0
    li t0, 300
wait:
    addi t0, t0, -1
    bnez t0, wait
    fence
    j add
    .balign 32
add:
    addi s1, s1, 1
    addi s1, s1, 2
    addi s1, s1, 4
    addi s1, s1, 8
load:
    ld t1, 0(a1)
    slli t1, t1, 4
    add a0, s1, t1
    li a7, 93
    ecall

    .data
    .balign 4096
    .type cell, @object
cell:
    .zero 8
    .size cell, . - cell
