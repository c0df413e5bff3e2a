# So short that every single flip can be tried. It adds the words of a table in place, passing
# through more lines than tiny caches hold, and prints the last.
    .option norelax
    .globl _start
    # The code lies in two lines of one set, whose tags differ in one bit.
    .balign 256
_start:
    lla a1, table
    li t0, 5
    li t1, 1
1:  lw t2, 0(a1)
    add t1, t1, t2
    sh t1, 66(a1)
    addi a1, a1, 64
    addi t0, t0, -1
    bnez t0, 1b
    j 2f
    .balign 128
2:  fcvt.s.w ft0, t1
    fsw ft0, -320(a1)
    lh t2, -254(a1)
    sb t2, -316(a1)
    addi a1, a1, -322
    li a0, 1
    li a2, 8
    li a7, 64
    ecall
    li a0, 0
    li a7, 93
    ecall

    .data
    .balign 4096
    .zero 64
    .type table, @object
table:
    .rept 6
    .word 3
    .zero 60
    .endr
    .size table, 72
