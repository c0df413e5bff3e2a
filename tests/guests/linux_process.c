// Shows how it was started, and then ends in the way that its first argument names.
#define _GNU_SOURCE
#include "linux_show.h"

#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

static void show_start(int count, char** arguments) {
    for (int index = 0; index < count; ++index) {
        printf("[%s]\n", arguments[index]);
    }
    char path[PATH_MAX] = "";
    SHOW(readlink("/proc/self/exe", path, sizeof path - 1) > 0);
    puts(path);
    SHOW(getauxval(AT_PAGESZ));
    SHOW(getauxval(AT_HWCAP));
    SHOW(getauxval(AT_PHNUM));
    SHOW(getauxval(AT_ENTRY) - getauxval(AT_PHDR));
    SHOW(getauxval(AT_BASE) != 0);
    struct utsname system;
    SHOW(uname(&system));
    printf("%s %s\n", system.sysname, system.machine);
    struct sysinfo memory;
    SHOW(sysinfo(&memory));
    SHOW(memory.totalram * memory.mem_unit > memory.freeram * memory.mem_unit);
    const struct rlimit few = {5, 5};
    SHOW(setrlimit(RLIMIT_NOFILE, &few));
    SHOW(dup2(1, 5));

    struct timespec before;
    struct timespec after;
    clock_gettime(CLOCK_MONOTONIC, &before);
    SHOW(usleep(2000));
    clock_gettime(CLOCK_MONOTONIC, &after);
    SHOW((after.tv_sec - before.tv_sec) * 1000000000 + after.tv_nsec - before.tv_nsec >= 2000000);
    SHOW(alarm(0));
}

int main(int count, char** arguments) {
    show_start(count, arguments);
    fflush(stdout);
    const char* ending = count > 1 ? arguments[1] : "";
    int ends[2];
    if (strcmp(ending, "abort") == 0) {
        abort();
    } else if (strcmp(ending, "terminate") == 0) {
        raise(SIGTERM);
    } else if (strcmp(ending, "store") == 0) {
        signal(SIGSEGV, SIG_IGN);
        __asm__ volatile("sd zero, 8(zero)");
    } else if (strcmp(ending, "illegal") == 0) {
        __asm__ volatile("unimp");
    } else if (strcmp(ending, "breakpoint") == 0) {
        __asm__ volatile("ebreak");
    } else if (strcmp(ending, "pipe") == 0 && pipe(ends) == 0) {
        close(ends[0]);
        SHOW(write(ends[1], "x", 1));
    }
    return 256 + 42;
}
