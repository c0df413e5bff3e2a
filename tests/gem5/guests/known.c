// Vulnerability known by construction, on any of the three ISAs, with no C library. While `spin`
// runs, `buffer` is dirty in the caches and `table` is only in memory; both are printed at the
// end. One register is printed between the two calls of `spin`.

enum { size = 4096 };

#if defined(__riscv)
#define LIVE "s1"
enum { write_call = 64, exit_call = 93 };
#elif defined(__aarch64__)
#define LIVE "x19"
enum { write_call = 64, exit_call = 93 };
#else
#define LIVE "rbx"
enum { write_call = 1, exit_call = 60 };
#endif

static inline void call(long number, long first, const volatile void* second, long third) {
#if defined(__riscv)
    register long n __asm__("a7") = number;
    register long a __asm__("a0") = first;
    register long b __asm__("a1") = (long)second;
    register long c __asm__("a2") = third;
    __asm__ volatile("ecall" : "+r"(a) : "r"(n), "r"(b), "r"(c) : "memory");
#elif defined(__aarch64__)
    register long n __asm__("x8") = number;
    register long a __asm__("x0") = first;
    register long b __asm__("x1") = (long)second;
    register long c __asm__("x2") = third;
    __asm__ volatile("svc 0" : "+r"(a) : "r"(n), "r"(b), "r"(c) : "memory");
#else
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(first), "S"(second), "d"(third)
                     : "rcx", "r11", "memory");
#endif
}

static volatile char buffer[size] __attribute__((aligned(size)));
static volatile char table[size] __attribute__((aligned(size))) = {1};
static volatile long cell;

__attribute__((noinline)) static void spin(void) {
    for (int round = 0; round < 1500; ++round) {
        __asm__ volatile("");
    }
}

void _start(void) { // NOLINT(readability-identifier-naming)
    for (int offset = 0; offset < size; offset += 64) {
        buffer[offset] = 1;
    }
    register long live __asm__(LIVE) = 0x1234;
    __asm__ volatile("" : "+r"(live));
    // A system call lets all stores drain.
    call(write_call, 1, table, 0);
    spin();
    __asm__ volatile("" : "+r"(live));
    cell = live;
    call(write_call, 1, &cell, sizeof cell);
    spin();
    call(write_call, 1, buffer, size);
    call(write_call, 1, table, size);
    call(exit_call, 0, 0, 0);
}
