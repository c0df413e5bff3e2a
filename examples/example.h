// What the examples share: the size argument, repeatable data, and giving up.
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static inline _Noreturn void fail(const char* message) {
    fprintf(stderr, "%s\n", message);
    exit(EXIT_FAILURE);
}

static inline FILE* open_file(const char* path, const char* mode) {
    FILE* file = fopen(path, mode);
    if (!file) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    return file;
}

/// Zeroed memory.
static inline void* allocate(size_t count, size_t size) {
    void* memory = calloc(count, size);
    if (!memory) {
        fail("out of memory");
    }
    return memory;
}

/// The first argument, if there is one.
static inline size_t size_argument(int argc, char** argv, size_t fallback, size_t limit) {
    if (argc < 2) {
        return fallback;
    }
    char* end = NULL;
    const size_t size = strtoul(argv[1], &end, 10);
    if (*end != '\0' || size < 1 || size > limit) {
        fprintf(stderr, "%s: the size must be a number from 1 to %zu\n", argv[0], limit);
        exit(EXIT_FAILURE);
    }
    return size;
}

/// The high half of a linear congruential generator, so every C library gives the same data.
static inline uint32_t next_random(uint64_t* state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*state >> 32);
}

/// Folds one more value into a digest, as FNV-1a does a byte. Start from 0.
static inline uint64_t fold(uint64_t digest, uint64_t value) {
    digest = (digest ^ value) * 0x100000001b3U;
    return digest ^ (digest >> 32);
}
