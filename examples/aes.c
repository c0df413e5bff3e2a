// aes [BLOCKS [INPUT OUTPUT]]: AES-128 (FIPS 197) in counter mode, under a fixed key.
//
// Prints a digest of BLOCKS blocks of key stream, or encrypts at most that much of a file.
#include "example.h"

#include <inttypes.h>
#include <string.h>

enum { block_size = 16, rounds = 10 };

static uint8_t substitute[256];
static uint8_t round_keys[(rounds + 1) * block_size];

/// Multiplies by x in GF(2^8).
static uint8_t twice(uint8_t a) {
    return (uint8_t)((a << 1) ^ ((a >> 7) * 0x1b));
}

static void build_substitution(void) {
    // The powers of 3 are all of the field but zero, and 3^i is the inverse of 3^(255 - i).
    uint8_t powers[256] = {1};
    for (int i = 1; i < 256; ++i) {
        powers[i] = powers[i - 1] ^ twice(powers[i - 1]);
    }
    substitute[0] = 0x63;
    for (int i = 0; i < 255; ++i) {
        const unsigned inverse = powers[255 - i];
        const unsigned sum = inverse ^ inverse << 1 ^ inverse << 2 ^ inverse << 3 ^ inverse << 4;
        substitute[powers[i]] = (uint8_t)(sum ^ sum >> 8 ^ 0x63);
    }
}

static void expand_key(const uint8_t* key) {
    memcpy(round_keys, key, block_size);
    uint8_t constant = 1;
    for (int i = block_size; i < (int)sizeof round_keys; ++i) {
        const int place = i % block_size;
        uint8_t byte = round_keys[i - 4];
        if (place < 4) {
            byte = substitute[round_keys[i - place - 4 + (place + 1) % 4]];
        }
        if (place == 0) {
            byte ^= constant;
            constant = twice(constant);
        }
        round_keys[i] = round_keys[i - block_size] ^ byte;
    }
}

static void mix_column(uint8_t* column) {
    const uint8_t first = column[0];
    const uint8_t all = column[0] ^ column[1] ^ column[2] ^ column[3];
    column[0] ^= all ^ twice(column[0] ^ column[1]);
    column[1] ^= all ^ twice(column[1] ^ column[2]);
    column[2] ^= all ^ twice(column[2] ^ column[3]);
    column[3] ^= all ^ twice(column[3] ^ first);
}

static void add_round_key(uint8_t* state, const uint8_t* from, int round) {
    for (int i = 0; i < block_size; ++i) {
        state[i] = from[i] ^ round_keys[round * block_size + i];
    }
}

static void encrypt_block(uint8_t* state) {
    add_round_key(state, state, 0);
    for (int round = 1; round <= rounds; ++round) {
        uint8_t shifted[block_size];
        for (unsigned i = 0; i < block_size; ++i) {
            shifted[i] = substitute[state[5 * i % block_size]];
        }
        for (int column = 0; column < 4 && round < rounds; ++column) {
            mix_column(&shifted[4 * column]);
        }
        add_round_key(state, shifted, round);
    }
}

static void key_stream(uint64_t counter, uint8_t* block) {
    for (int i = block_size - 1; i >= 0; --i) {
        block[i] = (uint8_t)counter;
        counter >>= 8;
    }
    encrypt_block(block);
}

static void encrypt_file(size_t blocks, FILE* input, FILE* output) {
    uint8_t text[block_size];
    size_t length = 0;
    for (size_t n = 0; n < blocks && (length = fread(text, 1, block_size, input)) > 0; ++n) {
        uint8_t stream[block_size];
        key_stream(n, stream);
        for (size_t i = 0; i < length; ++i) {
            text[i] ^= stream[i];
        }
        fwrite(text, 1, length, output);
    }
    if (ferror(input) || ferror(output) || fclose(output) != 0) {
        fail("could not encrypt the whole file");
    }
}

int main(int argc, char** argv) {
    const size_t blocks = size_argument(argc, argv, 150, 1000000000);
    static const uint8_t key[block_size] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    build_substitution();
    expand_key(key);
    if (argc == 3) {
        fail("name an output file too");
    }
    if (argc > 3) {
        FILE* input = open_file(argv[2], "rb");
        encrypt_file(blocks, input, open_file(argv[3], "wb"));
        return 0;
    }
    uint64_t digest = 0;
    for (size_t n = 0; n < blocks; ++n) {
        uint8_t block[block_size];
        key_stream(n, block);
        for (int i = 0; i < block_size; ++i) {
            digest = fold(digest, block[i]);
        }
    }
    printf("%zu blocks, digest %016" PRIx64 "\n", blocks, digest);
    return 0;
}
