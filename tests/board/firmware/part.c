// Firmware for a part with a sensor, an actuator and a watchdog. It never ends: on each timer tick
// it passes the sensor's value on, feeds the watchdog, and sleeps.
#include "virt.h"

#define SENSOR REGISTER(uint32_t, 0x40000000)
#define ACTUATOR REGISTER(uint32_t, 0x40000010)
#define WATCHDOG REGISTER(uint32_t, 0x40001000)

volatile uint32_t ticks;
volatile uint32_t key = 0x5a;
volatile uint32_t total;
volatile uint32_t halts;

__attribute__((interrupt("machine"), aligned(4))) static void handle(void) {
    if (READ_CSR(mcause) % 16 == timer) {
        set_timer((++ticks + 1) * 10000);
        return;
    }
    const uint32_t source = PLIC(claim);
    while (UART(5) & 1) {
        UART(0) = UART(0) ^ 0x20;
    }
    UART(0) = (uint8_t)('0' + (source % 10));
    PLIC(claim) = source;
}

__attribute__((noinline)) void control(void) {
    for (unsigned step = 0; step < 500; ++step) {
        total += SENSOR;
    }
    ACTUATOR = SENSOR + 1;
    WATCHDOG = key;
    SAY("tick %u\n", (unsigned)ticks);
}

int main(void) {
    WRITE_CSR(mtvec, handle);
    set_timer(10000);
    enable_source(5);
    enable_source(10);
    UART(1) = 1;
    SET_CSR(mie, 1U << timer);
    SET_CSR(mstatus, interrupts_on);
    for (uint32_t done = 0; !halts;) {
        __asm__ volatile("wfi");
        if (done != ticks) {
            done = ticks;
            control();
        }
    }
    CLEAR_CSR(mstatus, interrupts_on);
    while (halts == 1) {
        __asm__ volatile("1: wfi; j 1b");
    }
    __asm__ volatile("1: j 1b");
}
