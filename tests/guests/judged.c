// Prints what its variables hold, so a fault in one changes one known part of the output.
#include <stdio.h>

#define KEEP __attribute__((noipa))

volatile int stamp = 7;
volatile double value = 1.0;
volatile int count = 100;
volatile int logged = 1;
volatile int copies[3];
volatile int guard;
char label[] = "<b>'\"=\033[31m\xff";
volatile int hostile __asm__("\"=<i>&'\xff\"");

KEEP void start(void) {}
KEEP void recovered(void) {}
KEEP void alarmed(void) {
    for (;;) {
    }
}

int main(int argc, char** argv) {
    FILE* input = argc > 1 ? fopen(argv[1], "r") : stdin;
    const int first = fgetc(input);
    start();
    printf("time: %d\nvalue %8.4f, count %d\n", stamp, value, count + hostile);
    printf("%s %d\n", label, first);
    fflush(stdout);
    if (copies[0] != copies[1] || copies[1] != copies[2]) {
        recovered();
    }
    if (guard != 0) {
        alarmed();
    }
    FILE* log = fopen("$(touch x);.log", "w");
    fprintf(log, "%d\n", logged);
    return fclose(log);
}
