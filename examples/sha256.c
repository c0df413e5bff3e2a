// sha256 [BYTES [FILE]]: the SHA-256 digest (FIPS 180-4) of random bytes, or of FILE's first BYTES.
#include "example.h"

#include <inttypes.h>
#include <string.h>

enum { block_size = 64, rounds = 64 };

static uint32_t round_constants[rounds];
static uint32_t state[8];

/// The first 32 bits after the point of a prime's square or cube root.
static uint32_t root_fraction(unsigned prime, int degree) {
    uint64_t root = 0;
    for (uint64_t bit = UINT64_C(1) << 35; bit != 0; bit >>= 1) {
        const __uint128_t trial = root | bit;
        if (trial * trial * (degree == 3 ? trial : 1) <= (__uint128_t)prime << (32 * degree)) {
            root |= bit;
        }
    }
    return (uint32_t)root;
}

static void derive_constants(void) {
    for (unsigned found = 0, number = 2; found < rounds; ++number) {
        unsigned divisor = 2;
        while (divisor * divisor <= number && number % divisor != 0) {
            ++divisor;
        }
        if (divisor * divisor > number) {
            if (found < 8) {
                state[found] = root_fraction(number, 2);
            }
            round_constants[found++] = root_fraction(number, 3);
        }
    }
}

static uint32_t rotate(uint32_t word, int distance) {
    return word >> distance | word << (32 - distance);
}

static void compress(const uint8_t* block) {
    uint32_t w[rounds];
    for (int t = 0; t < 16; ++t, block += 4) {
        w[t] = (uint32_t)block[0] << 24 | block[1] << 16 | block[2] << 8 | block[3];
    }
    for (int t = 16; t < rounds; ++t) {
        w[t] = w[t - 16] + (rotate(w[t - 15], 7) ^ rotate(w[t - 15], 18) ^ w[t - 15] >> 3) +
               w[t - 7] + (rotate(w[t - 2], 17) ^ rotate(w[t - 2], 19) ^ w[t - 2] >> 10);
    }
    struct {
        uint32_t a, b, c, d, e, f, g, h;
    } v = {state[0], state[1], state[2], state[3], state[4], state[5], state[6], state[7]};
    for (int t = 0; t < rounds; ++t) {
        const uint32_t first = v.h + (rotate(v.e, 6) ^ rotate(v.e, 11) ^ rotate(v.e, 25)) +
                               ((v.e & v.f) ^ (~v.e & v.g)) + round_constants[t] + w[t];
        const uint32_t second = (rotate(v.a, 2) ^ rotate(v.a, 13) ^ rotate(v.a, 22)) +
                                ((v.a & v.b) ^ (v.a & v.c) ^ (v.b & v.c));
        v = (__typeof__(v)){first + second, v.a, v.b, v.c, v.d + first, v.e, v.f, v.g};
    }
    const uint32_t result[8] = {v.a, v.b, v.c, v.d, v.e, v.f, v.g, v.h};
    for (int i = 0; i < 8; ++i) {
        state[i] += result[i];
    }
}

/// `block` starts with what remains of a message of `length` bytes.
static void finish(uint8_t* block, uint64_t length) {
    const size_t used = length % block_size;
    memset(block + used, 0, block_size - used);
    block[used] = 0x80;
    if (used >= block_size - 8) {
        compress(block);
        memset(block, 0, block_size);
    }
    for (int i = 0; i < 8; ++i) {
        block[block_size - 1 - i] = (uint8_t)(8 * length >> (8 * i));
    }
    compress(block);
}

int main(int argc, char** argv) {
    const size_t limit = size_argument(argc, argv, 8192, 4000000000);
    FILE* file = argc > 2 ? open_file(argv[2], "rb") : NULL;
    derive_constants();

    uint8_t block[block_size];
    uint64_t seed = 1;
    size_t length = 0;
    for (;;) {
        size_t size = limit - length < block_size ? limit - length : block_size;
        if (file) {
            size = fread(block, 1, size, file);
        } else {
            for (size_t i = 0; i < size; ++i) {
                block[i] = (uint8_t)next_random(&seed);
            }
        }
        length += size;
        if (size < block_size) {
            break;
        }
        compress(block);
    }
    if (file && ferror(file)) {
        fail("could not read the file");
    }
    finish(block, length);
    for (int i = 0; i < 8; ++i) {
        printf("%08" PRIx32, state[i]);
    }
    putchar('\n');
    return 0;
}
