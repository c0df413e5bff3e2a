// A small subject for the command line's tests. It prints the sum of a table, and then does what
// its argument says.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

volatile unsigned char table[8] = {1, 2, 3, 4, 5, 6, 7, 8};
volatile long rounds = 2000000;

__attribute__((noinline)) void alarm_raised(void) {
    _Exit(0);
}

__attribute__((noinline)) unsigned sum(void) {
    unsigned total = 0;
    for (size_t i = 0; i < sizeof table; ++i) {
        total += table[i];
    }
    return total;
}

static void copy(FILE* from, FILE* to) {
    for (int letter = getc(from); letter != EOF; letter = getc(from)) {
        putc(letter, to);
    }
}

int main(int argc, char** argv) {
    const char* task = argc > 1 ? argv[1] : "";
    const unsigned total = sum();
    if (total > 150) {
        alarm_raised();
    }
    printf("%u\n", total);
    if (strcmp(task, "stdin") == 0) {
        copy(stdin, stdout);
    } else if (strcmp(task, "read") == 0) {
        copy(fopen(argv[2], "r"), stdout);
    } else if (strcmp(task, "write") == 0) {
        fprintf(fopen(argv[2], "w"), "%u\n", total);
    } else if (strcmp(task, "env") == 0) {
        puts(getenv(argv[2]));
    } else if (strcmp(task, "exit") == 0) {
        return atoi(argv[2]);
    } else if (strcmp(task, "crash") == 0) {
        raise(SIGSEGV);
    } else if (strcmp(task, "long") == 0) {
        while (rounds > 0) {
            --rounds;
        }
    }
    return 0;
}
