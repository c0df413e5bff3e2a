// Takes each kind of trap and interrupt, and prints what it sees, for a comparison with QEMU.
#include "virt.h"

#include <string.h>

static volatile unsigned traps;
static volatile uintptr_t last_cause;
static volatile uintptr_t last_value;
static volatile uintptr_t last_status;
static volatile unsigned last_source;

static uint32_t guarded[64] __attribute__((aligned(256)));

__attribute__((interrupt("machine"), aligned(4))) static void handle(void) {
    const uintptr_t cause = READ_CSR(mcause);
    const uintptr_t pc = READ_CSR(mepc);
    ++traps;
    last_cause = cause;
    last_value = READ_CSR(mtval);
    last_status = READ_CSR(mstatus) & 0x1888;
    if ((intptr_t)cause >= 0) {
        WRITE_CSR(mepc, pc + ((REGISTER(uint16_t, pc) & 3) == 3 ? 4 : 2));
        if (cause == 8) {
            SET_CSR(mstatus, 0x1800);
        }
    } else if (cause % 16 == software) {
        SOFTWARE_INTERRUPT = 0;
    } else if (cause % 16 == timer) {
        TIME_COMPARE(1) = UINT32_MAX;
    } else {
        last_source = PLIC(claim);
        UART(1) = 0;
        PLIC(claim) = last_source;
    }
}

static void report(const char* what) {
    SAY("%s: %u traps, cause %d%s, status %x\n", what, traps, (int)(last_cause % 16),
        (intptr_t)last_cause < 0 ? " (interrupt)" : "", (unsigned)last_status);
    traps = 0;
}

/// Up to the next `ecall`.
static inline void enter_user_mode(void) {
    CLEAR_CSR(mstatus, 0x1800);
    __asm__ volatile("la t0, 1f; csrw mepc, t0; mret; 1:" ::: "t0", "memory");
}

static void take_exceptions(void) {
    __asm__ volatile("ecall" ::: "memory");
    report("ecall");
    __asm__ volatile("unimp" ::: "memory");
    report("unimp");
    CLEAR_CSR(mstatus, 0x6000);
    __asm__ volatile(".word 0xf0000053" ::: "memory"); // fmv.w.x f0, zero
    report("floating point off");
    SET_CSR(mstatus, 0x2000);
    __asm__ volatile(".word 0xf0000053" ::: "memory");
    report("floating point on");
}

static void take_interrupts(void) {
    TIME_COMPARE(1) = UINT32_MAX;
    SET_CSR(mie, 1U << software | 1U << timer);
    SOFTWARE_INTERRUPT = 1;
    SAY("pending %x\n", (unsigned)READ_CSR(mip));
    SET_CSR(mstatus, interrupts_on);
    report("software");

    const uint32_t due = TIME + 5000;
    set_timer(due);
    while (traps == 0) {
        __asm__ volatile("wfi");
    }
    SAY("woken in time: %d\n", TIME - due < 100);
    report("timer");

    enable_source(10);
    PLIC(0x200000) = 1;
    UART(1) = 2;
    report("below the threshold");
    PLIC(0x200000) = 0;
    report("uart");
    SAY("source %u, line status %x\n", last_source, UART(5));
}

/// Of `guarded`, words 0 and 1 are out of reach, and word 4 can only be read.
static void meet_protection(void) {
    const uintptr_t word = (uintptr_t)guarded / 4;
    WRITE_CSR(pmpaddr0, word);
    WRITE_CSR(pmpaddr1, word + 4);
    WRITE_CSR(pmpaddr2, -1);
    WRITE_CSR(pmpcfg0, 0x1f1118);
    for (unsigned index = 0; index < 6; ++index) {
        volatile uint32_t* place = &guarded[index];
        enter_user_mode();
        (void)*place;
        *place = 1;
        const unsigned faults = traps;
        const uintptr_t offset = last_value - (uintptr_t)guarded;
        __asm__ volatile("ecall" ::: "memory");
        SAY("word %u: %u faults at +%u, now %u\n", index, faults, faults ? (unsigned)offset : 0,
            (unsigned)*place);
        traps = 0;
    }
    enter_user_mode();
    (void)READ_CSR(mscratch);
    const uintptr_t cause = last_cause;
    __asm__ volatile("ecall" ::: "memory");
    SAY("a machine register in user mode: cause %u\n", (unsigned)cause);
    report("ecall in user mode");

    SET_CSR(pmpcfg0, 0x8000);
    WRITE_CSR(pmpaddr1, 0);
    *(volatile uint32_t*)&guarded[4] = 2;
    SAY("locked: %d\n", READ_CSR(pmpaddr1) == word + 4);
    report("store to a locked word");
}

static void use_host_files(void) {
    FILE* file = fopen("notes.txt", "w+");
    char text[16] = {0};
    fputs("first second", file);
    fseek(file, 6, SEEK_SET);
    const size_t count = fread(text, 1, sizeof text - 1, file);
    fclose(file);
    SAY("read back %u bytes: %s; missing file: %d\n", (unsigned)count, text,
        fopen("missing.txt", "r") == NULL);
}

int main(void) {
    WRITE_CSR(mtvec, handle);
    take_exceptions();
    take_interrupts();
    meet_protection();
    use_host_files();
    return 7;
}
