// Sorts numbers on the heap, and prints sums of them. Its argument is how many.
#include <stdio.h>
#include <stdlib.h>

static int compare(const void* left, const void* right) {
    const unsigned a = *(const unsigned*)left;
    const unsigned b = *(const unsigned*)right;
    return (a > b) - (a < b);
}

int main(int argc, char** argv) {
    const size_t count = argc > 1 ? strtoul(argv[1], NULL, 10) : 60;
    unsigned* numbers = malloc(count * sizeof *numbers);
    unsigned state = 1;
    for (size_t index = 0; index < count; ++index) {
        numbers[index] = state = (state * 1664525) + 1013904223;
    }
    qsort(numbers, count, sizeof *numbers, compare);
    unsigned long sum = 0;
    double mean = 0;
    for (size_t index = 0; index < count; ++index) {
        sum = (sum * 31) + numbers[index];
        mean += numbers[index] / (double)count;
    }
    printf("%lx %lu\n", sum, (unsigned long)(mean * 1024));
    free(numbers);
    return 0;
}
