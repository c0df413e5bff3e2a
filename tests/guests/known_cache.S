# A buffer of 32 KiB fills half of the default L1D almost at once, and is printed at the end.
    .option norelax
    .globl _start
_start:
    lla a1, buffer
    li a2, 32768
    mv t0, a1
    add t1, a1, a2
1:  sd t0, 0(t0)
    addi t0, t0, 64
    bne t0, t1, 1b

    li t0, 4000000
2:  addi t0, t0, -1
    bnez t0, 2b

    li a0, 1
    li a7, 64
    ecall
    li a0, 0
    li a7, 93
    ecall

    .bss
    .balign 4096
    .type buffer, @object
buffer:
    .zero 32768
    .size buffer, . - buffer
