# Functions whose time on an out-of-order core follows from its figures, and one that reads s3 and
# `secret` only on a wrong path. It prints s4, which the last store has held in the queue for long.
    .option norelax
    .option norvc

    .macro function name
    .balign 64
    .type \name, @function
\name:
    .endm

    # 1000 rounds of 12 times the instruction.
    .macro rounds instruction:vararg
    li t0, 1000
    .balign 64
1:  .rept 12
    \instruction
    .endr
    addi t0, t0, -1
    bnez t0, 1b
    ret
    .endm

    .globl _start
_start:
    lla s1, cell
    sd s1, 0(s1)
    li s2, 1
    li s4, 0x1111
    call dependent_products
    call independent_products
    call divisions
    call chased_pointers
    call misses
    call wrong_path
    call late_store
    li a0, 1
    addi a1, s1, 8
    li a2, 8
    li a7, 64
    ecall
    li a0, 0
    li a7, 93
    ecall

function dependent_products
    rounds mul t1, t1, s2

function independent_products
    rounds mul t1, s2, s2

function divisions
    rounds div t1, s2, s2

function chased_pointers
    mv t1, s1
    rounds ld t1, 0(t1)

function misses
    lla t1, lines
    li t0, 1000
1:  ld t2, 0(t1)
    addi t1, t1, 64
    addi t0, t0, -1
    bnez t0, 1b
    ret

# The branch has never been seen, so fetch falls through while the divisions take their time.
function wrong_path
    frflags t1  # nothing later starts before this has retired
    lla t2, secret
    div t1, s2, s2
    div t1, t1, s2
    bnez t1, 1f
    add t3, s3, s3
    ld t3, 0(t2)
1:  ret

# The store has its data long before it can retire.
function late_store
    div t1, s2, s2
    div t1, t1, s2
waiting:
    div t1, t1, s2
    sd s4, 8(s1)
    ret

    .data
    .balign 64
cell:
    .zero 64
    .type secret, @object
secret:
    .zero 8
    .size secret, . - secret

    .bss
    .balign 4096
lines:
    .zero 64000
