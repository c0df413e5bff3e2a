# s1 is live for the first half of the run: it is set at the start, and printed in the middle.
    .globl _start
_start:
    li s1, 0x1234
    call wait
    sd s1, 0(sp)
    li a0, 1
    mv a1, sp
    li a2, 8
    li a7, 64
    ecall
    call wait
    li a0, 0
    li a7, 93
    ecall

    .type wait, @function
wait:
    li t0, 20000
1:  addi t0, t0, -1
    bnez t0, 1b
    ret
    .size wait, . - wait
