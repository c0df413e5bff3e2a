# A thousand times: clears s1 and `cell`, then counts whether either reads as other than zero.
# It prints the count as 8 bytes.
    .option norelax
    .globl _start
_start:
    lla a1, cell
    li t0, 1000
    li t1, 0
rewrite:
    li s1, 0
    sd zero, 0(a1)
check:
    ld t2, 0(a1)
    or t2, t2, s1
    snez t2, t2
    add t1, t1, t2
    addi t0, t0, -1
    bnez t0, rewrite

    sd t1, 0(sp)
    li a0, 1
    mv a1, sp
    li a2, 8
    li a7, 64
    ecall
    li a0, 0
    li a7, 93
    ecall
alarm:
    j alarm

    .data
    .balign 4096
    .type cell, @object
cell:
    .zero 8
    .size cell, . - cell
