// A program with one variable in each kind of place, for attribution and replay.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KEEP __attribute__((noipa))

unsigned table[8] = {1, 2, 3, 4, 5, 6, 7, 8};
void* volatile heap_block;
void* volatile stack_block;
void* volatile static_block;

static inline __attribute__((always_inline)) unsigned element(int index) {
    return ((volatile unsigned*)table)[index]; // reads the table
}

KEEP unsigned sum(int count) {
    static volatile int calls;
    static_block = (void*)&calls;
    unsigned total = 0;
    for (int index = 0; index < count; ++index) {
        total += element(index);
    }
    return total;
}

KEEP int order(const void* a, const void* b) {
    return *(const int*)a - *(const int*)b;
}

KEEP long middle(void) {
    int numbers[6] = {5, 3, 4, 1, 2, 0};
    stack_block = numbers;
    qsort(numbers, 6, sizeof *numbers, order);
    stack_block = NULL;
    return numbers[5];
}

KEEP long seed(void) {
    const long long wide = 0x5eed5eed5eed;
    return (long)wide;
}

int main(void) {
    heap_block = malloc(100);
    const long kept = seed();
    const long largest = middle();
    printf("sum %u\n", sum(8));
    printf("%lx %ld %.2f\n", kept, largest, 0.5);
    return 0;
}
