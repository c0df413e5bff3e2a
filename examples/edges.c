// edges [SIDE [OUTPUT]]: a median filter, then Sobel's edge detector. OUTPUT is a PGM image.
#include "picture.h"

#include <inttypes.h>

enum { edge_threshold = 96 };

typedef uint8_t (*Filter)(const uint8_t* centre, int side);

static uint8_t median(const uint8_t* centre, int side) {
    uint8_t sorted[9];
    int count = 0;
    for (int dy = -1; dy <= 1; ++dy) {
        for (int dx = -1; dx <= 1; ++dx) {
            const uint8_t value = centre[dy * side + dx];
            int place = count++;
            for (; place > 0 && sorted[place - 1] > value; --place) {
                sorted[place] = sorted[place - 1];
            }
            sorted[place] = value;
        }
    }
    return sorted[4];
}

static uint8_t sobel(const uint8_t* centre, int side) {
    const uint8_t* above = centre - side;
    const uint8_t* below = centre + side;
    const int across = above[1] - above[-1] + 2 * (centre[1] - centre[-1]) + below[1] - below[-1];
    const int down = below[-1] - above[-1] + 2 * (below[0] - above[0]) + below[1] - above[1];
    const int strength = abs(across) + abs(down);
    return (uint8_t)(strength > 255 ? 255 : strength);
}

/// Frees the image and returns a new one. The border keeps its pixels.
static uint8_t* apply(Filter filter, uint8_t* image, int side) {
    uint8_t* result = allocate(side, side);
    for (int y = 0; y < side; ++y) {
        for (int x = 0; x < side; ++x) {
            const uint8_t* centre = &image[y * side + x];
            const int inside = x > 0 && y > 0 && x < side - 1 && y < side - 1;
            result[y * side + x] = inside ? filter(centre, side) : *centre;
        }
    }
    free(image);
    return result;
}

int main(int argc, char** argv) {
    const int side = (int)size_argument(argc, argv, 48, 8192);
    const size_t pixels = (size_t)side * side;
    uint8_t* image = apply(sobel, apply(median, draw_picture(side, 1), side), side);

    size_t edges = 0;
    uint64_t digest = 0;
    for (size_t i = 0; i < pixels; ++i) {
        edges += image[i] >= edge_threshold;
        digest = fold(digest, image[i]);
    }
    printf("%zu of %zu pixels on edges, digest %016" PRIx64 "\n", edges, pixels, digest);
    if (argc > 2) {
        FILE* output = open_file(argv[2], "wb");
        fprintf(output, "P5\n%d %d\n255\n", side, side);
        if (fwrite(image, 1, pixels, output) != pixels || fclose(output) != 0) {
            fail("could not write the file");
        }
    }
    free(image);
    return 0;
}
