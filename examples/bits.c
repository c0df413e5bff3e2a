// bits [WORDS]: counts, reverses and interleaves the bits of random words.
#include "example.h"

#include <inttypes.h>

static unsigned count_by_clearing(uint32_t word) {
    unsigned count = 0;
    for (; word != 0; word &= word - 1) {
        ++count;
    }
    return count;
}

static unsigned count_in_parallel(uint32_t word) {
    word -= (word >> 1) & 0x55555555;
    word = (word & 0x33333333) + ((word >> 2) & 0x33333333);
    word = (word + (word >> 4)) & 0x0f0f0f0f;
    return (word * 0x01010101) >> 24;
}

static uint8_t bits_in_byte[256];

static unsigned count_by_table(uint32_t word) {
    return bits_in_byte[word & 0xff] + bits_in_byte[(word >> 8) & 0xff] +
           bits_in_byte[(word >> 16) & 0xff] + bits_in_byte[word >> 24];
}

static unsigned longest_run_of_ones(uint32_t word) {
    unsigned length = 0;
    for (; word != 0; word &= word << 1) {
        ++length;
    }
    return length;
}

static unsigned reverse(uint32_t word) {
    uint32_t mask = UINT32_MAX;
    for (unsigned width = 16; width > 0; width /= 2) {
        mask ^= mask << width;
        word = ((word >> width) & mask) | ((word << width) & ~mask);
    }
    return word;
}

/// The Morton code of the word's two halves.
static unsigned interleave(uint32_t word) {
    static const uint32_t masks[] = {0x0000ff00, 0x00f000f0, 0x0c0c0c0c, 0x22222222};
    for (unsigned step = 0; step < 4; ++step) {
        const unsigned distance = 8 >> step;
        const uint32_t differing = (word ^ (word >> distance)) & masks[step];
        word ^= differing | (differing << distance);
    }
    return word;
}

static const struct {
    const char* name;
    unsigned (*apply)(uint32_t);
} methods[] = {
    {"count by clearing", count_by_clearing},
    {"count in parallel", count_in_parallel},
    {"count by table", count_by_table},
    {"longest run", longest_run_of_ones},
    {"reverse", reverse},
    {"interleave", interleave},
};

int main(int argc, char** argv) {
    const size_t words = size_argument(argc, argv, 2000, 1000000000);
    for (unsigned byte = 1; byte < 256; ++byte) {
        bits_in_byte[byte] = bits_in_byte[byte / 2] + byte % 2;
    }
    for (size_t m = 0; m < sizeof methods / sizeof *methods; ++m) {
        uint64_t seed = 1;
        uint64_t total = 0;
        for (size_t i = 0; i < words; ++i) {
            total += methods[m].apply(next_random(&seed));
        }
        printf("%-18s %" PRIu64 "\n", methods[m].name, total);
    }
    return 0;
}
