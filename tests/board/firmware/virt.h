// The devices of QEMU's virt board, and access to CSRs.
#pragma once

#include <stdint.h>
#include <stdio.h>

#define REGISTER(type, address) (*(volatile type*)(uintptr_t)(address))
#define SOFTWARE_INTERRUPT REGISTER(uint32_t, 0x2000000)
#define TIME_COMPARE(half) REGISTER(uint32_t, 0x2004000 + (4 * (half)))
#define TIME REGISTER(uint32_t, 0x200bff8)
#define PLIC(offset) REGISTER(uint32_t, 0xc000000 + (offset))
#define UART(offset) REGISTER(uint8_t, 0x10000000 + (offset))
#define FINISHER REGISTER(uint32_t, 0x100000)

#define READ_CSR(name)                                                                             \
    ({                                                                                             \
        uintptr_t csr_value;                                                                       \
        __asm__ volatile("csrr %0, " #name : "=r"(csr_value));                                     \
        csr_value;                                                                                 \
    })
#define WRITE_CSR(name, value)                                                                     \
    __asm__ volatile("csrw " #name ", %0" ::"r"((uintptr_t)(value)) : "memory")
#define SET_CSR(name, bits)                                                                        \
    __asm__ volatile("csrs " #name ", %0" ::"r"((uintptr_t)(bits)) : "memory")
#define CLEAR_CSR(name, bits)                                                                      \
    __asm__ volatile("csrc " #name ", %0" ::"r"((uintptr_t)(bits)) : "memory")

enum { software = 3, timer = 7, external = 11, interrupts_on = 8, claim = 0x200004 };

static inline void set_timer(uint32_t ticks) {
    TIME_COMPARE(1) = UINT32_MAX;
    TIME_COMPARE(0) = ticks;
    TIME_COMPARE(1) = 0;
}

static inline void enable_source(unsigned source) {
    PLIC(4 * source) = 1;
    PLIC(0x2000) |= 1U << source;
    SET_CSR(mie, 1U << external);
}

static inline void say(const char* text) {
    for (; *text; ++text) {
        UART(0) = (uint8_t)*text;
    }
}

#define SAY(...)                                                                                   \
    do {                                                                                           \
        char said[100];                                                                            \
        snprintf(said, sizeof said, __VA_ARGS__);                                                  \
        say(said);                                                                                 \
    } while (0)
