// The inverse discrete cosine transform of blocks of 8 by 8 coefficients.
#include "control.h"

enum { side = 8, area = side * side, blocks = 5, fraction_bits = 12 };

static uint8_t pixels[blocks][area];

/// The weight of a frequency at a position: C(u) / 2 * cos((2x + 1) u pi / 16).
static int32_t basis(int position, int frequency) {
    static const int16_t half_cosines[] = {2048, 2009, 1892, 1703, 1448, 1138, 784, 400, 0};
    if (frequency == 0) {
        return half_cosines[4];
    }
    int angle = (((2 * position) + 1) * frequency) % 32;
    angle = angle > 16 ? 32 - angle : angle;
    return angle > 8 ? -half_cosines[16 - angle] : half_cosines[angle];
}

/// Transforms each row, and writes it as a column.
static void transform(const int32_t* from, int32_t* to) {
    for (int row = 0; row < side; ++row) {
        for (int position = 0; position < side; ++position) {
            int32_t sum = 1 << (fraction_bits - 1);
            for (int frequency = 0; frequency < side; ++frequency) {
                sum += from[(row * side) + frequency] * basis(position, frequency);
            }
            to[(position * side) + row] = sum >> fraction_bits;
        }
    }
}

struct output inverse_dct(uint32_t data_set) {
    static int32_t block[area];
    static int32_t turned[area];
    uint32_t state = data_set;
    for (int count = 0; count < blocks; ++count) {
        for (int index = 0; index < area; ++index) {
            const int32_t range = 256 / (1 + (index / side) + (index % side));
            block[index] = (int32_t)next_input(&state, 2 * range) - range;
        }
        transform(block, turned);
        transform(turned, block);
        for (int index = 0; index < area; ++index) {
            const int32_t level = block[index] < -128 ? 0 : block[index] + 128;
            pixels[count][index] = level > 255 ? 255 : level;
        }
    }
    return (struct output){pixels, sizeof pixels};
}
