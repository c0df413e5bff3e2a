// fft [FRAMES]: the mean power spectrum of three tones in noise, by fast Fourier transforms.
#include "example.h"

#include <complex.h>
#include <math.h>

enum { frame_size = 1024, bands = 8, tone_count = 3 };

static const struct {
    double cycles_per_frame;
    double amplitude;
} tones[tone_count] = {{50.0, 1.0}, {200.25, 0.5}, {411.5, 0.125}};

static double complex roots[frame_size];

static void reverse_order(double complex* data) {
    for (size_t i = 1, j = 0; i < frame_size; ++i) {
        size_t bit = frame_size / 2;
        for (; j & bit; bit /= 2) {
            j ^= bit;
        }
        j |= bit;
        if (i < j) {
            const double complex held = data[i];
            data[i] = data[j];
            data[j] = held;
        }
    }
}

/// Cooley and Tukey's method, in place.
static void transform(double complex* data) {
    reverse_order(data);
    for (size_t half = 1; half < frame_size; half *= 2) {
        const size_t stride = frame_size / (2 * half);
        for (size_t start = 0; start < frame_size; start += 2 * half) {
            for (size_t k = 0; k < half; ++k) {
                const double complex odd = roots[k * stride] * data[start + half + k];
                data[start + half + k] = data[start + k] - odd;
                data[start + k] += odd;
            }
        }
    }
}

static double sample(size_t time, uint64_t* seed) {
    double value = 0.1 * (next_random(seed) / 4294967296.0 - 0.5);
    for (int i = 0; i < tone_count; ++i) {
        const double cycles = tones[i].cycles_per_frame * (double)time / frame_size;
        value += tones[i].amplitude * sin(2 * M_PI * (cycles - floor(cycles)));
    }
    return value;
}

int main(int argc, char** argv) {
    const size_t frames = size_argument(argc, argv, 2, 1000000);
    for (int k = 0; k < frame_size; ++k) {
        roots[k] = cexp(-2 * M_PI * I * k / frame_size);
    }

    static double complex frame[frame_size];
    static double power[frame_size / 2];
    uint64_t seed = 1;
    for (size_t f = 0; f < frames; ++f) {
        for (size_t i = 0; i < frame_size; ++i) {
            const double hann_window = (1 - creal(roots[i])) / 2;
            frame[i] = hann_window * sample(f * frame_size + i, &seed);
        }
        transform(frame);
        for (size_t k = 0; k < frame_size / 2; ++k) {
            power[k] += creal(frame[k]) * creal(frame[k]) + cimag(frame[k]) * cimag(frame[k]);
        }
    }

    const int width = frame_size / 2 / bands;
    for (int first = 0; first < frame_size / 2; first += width) {
        double total = 0;
        int peak = first;
        for (int k = first; k < first + width; ++k) {
            total += power[k];
            peak = power[k] > power[peak] ? k : peak;
        }
        printf("bins %3d to %3d: %10.6f dB, peak at %d\n", first, first + width - 1,
               10 * log10(total / (double)frames), peak);
    }
    return 0;
}
