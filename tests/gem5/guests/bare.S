# Firmware for full-system mode: after a wait it sends s1, a letter, to the UART, and ends gem5.
    .globl _start
_start:
    li s1, 'a'
    li t0, 1000
wait:
    addi t0, t0, -1
    bnez t0, wait
    li t1, 0x10000000
    sb s1, 0(t1)
    li a0, 0
    .word 0x4200007b # m5_exit
1:  j 1b
