// The RISC-V port: the tick comes from the CLINT, and a task yields with `ecall`.
#include "board.h"
#include "guard.h"

#include <FreeRTOS.h>
#include <task.h>

/// Word n is register xn. The words of x0, sp, gp and tp hold other things.
struct frame {
    uintptr_t pc;
    uintptr_t ra;
    uintptr_t status;
    uintptr_t is_outside_kernel;
    uintptr_t x4_to_x9[6];
    uintptr_t a0;
    uintptr_t x11_to_x31[21];
};

enum {
    machine_mode_with_interrupts = 0x1880, // mstatus.MPP and MPIE
    timer_interrupt = 7,
    environment_call = 11,
};
static const uintptr_t is_interrupt = ~(UINTPTR_MAX >> 1);

// A TCB starts with the top of its task's stack.
extern struct frame** volatile pxCurrentTCB;

void port_trap_entry(void);
_Noreturn void port_resume(struct frame* frame);

static uint64_t next_tick;

static void schedule_tick(void) {
    next_tick += board_timer_hz / configTICK_RATE_HZ;
    board_set_alarm(next_tick);
}

static struct frame* frame_to_resume(void) {
    struct frame* frame = *pxCurrentTCB;
    if (frame->is_outside_kernel != 0) {
        guard_seal();
    }
    return frame;
}

struct frame* port_trap(struct frame* frame) {
    uintptr_t cause = 0;
    __asm__ volatile("csrr %0, mcause" : "=r"(cause));
    frame->is_outside_kernel = guard_vote();
    *pxCurrentTCB = frame;
    if (cause == environment_call) {
        frame->pc += 4;
        vTaskSwitchContext();
    } else if (cause == (is_interrupt | timer_interrupt)) {
        schedule_tick();
        if (xTaskIncrementTick() != pdFALSE) {
            vTaskSwitchContext();
        }
    } else {
        board_exit(2);
    }
    return frame_to_resume();
}

StackType_t* pxPortInitialiseStack(StackType_t* top, TaskFunction_t code, void* parameters) {
    struct frame* frame = (struct frame*)top - 1;
    *frame = (struct frame){.pc = (uintptr_t)code,
                            .ra = (uintptr_t)assertion_failed,
                            .status = machine_mode_with_interrupts,
                            .is_outside_kernel = 1,
                            .a0 = (uintptr_t)parameters};
    return (StackType_t*)frame;
}

BaseType_t xPortStartScheduler(void) {
    __asm__ volatile("csrw mtvec, %0" : : "r"(port_trap_entry));
    __asm__ volatile("csrw mie, %0" : : "r"(1 << timer_interrupt));
    next_tick = board_time();
    schedule_tick();
    guard_scheduler();
    port_resume(frame_to_resume());
}

void vPortEndScheduler(void) {
    assertion_failed();
}
