// The three control algorithms. Each makes its input from the number of a data set, and computes in
// integers of fixed width, so that every machine gives the same bytes.
#pragma once

#include <stddef.h>
#include <stdint.h>

struct output {
    const void* bytes; ///< valid until the algorithm runs again
    size_t size;
};

struct output angle_to_time(uint32_t data_set);
struct output inverse_dct(uint32_t data_set);
struct output table_lookup(uint32_t data_set);

/// The next of a sequence of numbers below `bound`, which is at most 65,536.
static inline uint32_t next_input(uint32_t* state, uint32_t bound) {
    *state = (*state * 1664525U) + 1013904223U;
    return ((*state >> 16) * bound) >> 16;
}
