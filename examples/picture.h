// A synthetic photograph for the image examples.
#pragma once

#include "example.h"

/// A square of interleaved channels: a bright disc and a chequered floor on a noisy gradient.
static inline uint8_t* draw_picture(int side, int channels) {
    uint8_t* pixels = allocate((size_t)side * side, channels);
    uint8_t* next = pixels;
    uint64_t seed = 1;
    for (int y = 0; y < side; ++y) {
        for (int x = 0; x < side; ++x) {
            const int dx = x - side / 2;
            const int dy = y - side / 3;
            int light = 40 + 60 * x / side;
            if (dx * dx + dy * dy < side * side / 16) {
                light = 200;
            } else if (y > 2 * side / 3 && (x / 8 + y / 8) % 2 == 0) {
                light = 150;
            }
            for (int channel = 0; channel < channels; ++channel) {
                *next++ = (uint8_t)(light + 16 * channel + next_random(&seed) % 16);
            }
        }
    }
    return pixels;
}
