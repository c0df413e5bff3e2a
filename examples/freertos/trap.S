// Saves and restores a task's registers. The frame is `struct frame` of port.c.

#if __riscv_xlen == 64
#define LOAD ld
#define STORE sd
#else
#define LOAD lw
#define STORE sw
#endif
#define WORD (__riscv_xlen / 8)
#define FRAME (32 * WORD)
#define PC (0 * WORD)
#define STATUS (2 * WORD)

// All tasks share gp and tp.
.macro each_register operation
.irp n, 1,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
    \operation x\n, (\n * WORD)(sp)
.endr
.endm

    .text
    .balign 4
    .globl port_trap_entry
    .type port_trap_entry, @function
port_trap_entry:
    addi sp, sp, -FRAME
    each_register STORE
    csrr t0, mepc
    STORE t0, PC(sp)
    csrr t0, mstatus
    STORE t0, STATUS(sp)
    mv a0, sp
    call port_trap
    j port_resume
    .size port_trap_entry, . - port_trap_entry

    .globl port_resume
    .type port_resume, @function
port_resume:
    mv sp, a0
    LOAD t0, PC(sp)
    csrw mepc, t0
    LOAD t0, STATUS(sp)
    csrw mstatus, t0
    each_register LOAD
    addi sp, sp, FRAME
    mret
    .size port_resume, . - port_resume
