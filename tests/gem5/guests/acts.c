// Does what its argument names. Faults in `knob` choose what it does differently.
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

volatile long knob;
static void* volatile block;
static volatile char far_apart[2][1 << 16];

__attribute__((noipa)) void alarm_bell(void) {
    puts("alarm");
}

__attribute__((noipa)) long turn(void) {
    return knob;
}

static int end_somehow(void) {
    switch (turn()) {
    case 1: abort();
    case 2: return *(volatile int*)8; // NOLINT
    case 4:
        while (knob) {
        }
        break;
    case 8: return 3;
    case 16: alarm_bell(); break;
    case 32: return 0;
    case 64: lseek(1, 1L << 30, SEEK_SET); return (int)write(1, "x", 1);
    case 128: puts("wrong"); break;
    case 512: return (block = malloc(knob << 50)) == NULL ? 5 : 0; // NOLINT
    default: break;
    }
    puts("done");
    return 0;
}

// The knob decides between a hit and a miss, and changes no count of instructions.
static int print_time(void) {
    far_apart[0][0] = 1;
    far_apart[0][0] = far_apart[turn() & 1][0];
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    printf("%ld\n", now.tv_nsec);
    return 0;
}

// Both files are open, and half done, at each `turn`.
static int copy(int from) {
    const int to = open("out/copy.txt", O_WRONLY | O_APPEND);
    char letter = 0;
    while (read(from, &letter, 1) == 1) {
        letter ^= (char)turn();
        if (write(to, &letter, 1) != 1) {
            return 1;
        }
    }
    return 0;
}

static int pass_through_pipe(void) {
    int ends[2];
    char text[4] = "";
    if (pipe(ends) != 0 || write(ends[1], "abc", 3) != 3) {
        return 1;
    }
    const long change = turn() + turn();
    printf("%zd %ld\n", read(ends[0], text, 3), change & 1);
    return 0;
}

int main(int argc, char** argv) {
    const char* act = argc > 1 ? argv[1] : "";
    if (strcmp(act, "time") == 0) {
        return print_time();
    }
#if defined(__riscv)
    if (strcmp(act, "cycles") == 0) {
        long cycles = 0;
        __asm__ volatile("rdcycle %0" : "=r"(cycles));
        return printf("%ld\n", cycles) < 0;
    }
#endif
    if (strcmp(act, "copy") == 0) {
        return copy(argc > 2 ? open(argv[2], O_RDONLY) : 0);
    }
    if (strcmp(act, "pipe") == 0) {
        return pass_through_pipe();
    }
    if (strcmp(act, "remove") == 0) {
        return remove(argv[2]) != 0;
    }
    if (strcmp(act, "socket") == 0) {
        return socket(AF_INET, SOCK_STREAM, 0) < 0 && fopen("/proc/meminfo", "r") ? 7 : 0;
    }
    if (strcmp(act, "abort") == 0) {
        abort();
    }
    return end_somehow();
}
