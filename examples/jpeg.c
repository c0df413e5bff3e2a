// jpeg [SIDE [OUTPUT]]: encodes a picture as JPEG and decodes it again, with the stb libraries.
#include "picture.h"

#include <inttypes.h>
#include <string.h>

// The linter has our code to check, not the libraries'.
#ifndef __clang_analyzer__
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#endif
#define STBI_ONLY_JPEG
#define STBI_NO_SIMD
#include <stb_image.h>
#include <stb_image_write.h>

enum { channels = 3, quality = 85 };

struct Buffer {
    uint8_t* bytes;
    size_t size;
    size_t capacity;
};

static void append(void* context, void* bytes, int size) {
    struct Buffer* buffer = context;
    if (buffer->size + size > buffer->capacity) {
        fail("the JPEG file is larger than the picture");
    }
    memcpy(buffer->bytes + buffer->size, bytes, size);
    buffer->size += size;
}

int main(int argc, char** argv) {
    const int side = (int)size_argument(argc, argv, 48, 4096);
    const size_t samples = (size_t)side * side * channels;
    uint8_t* original = draw_picture(side, channels);

    const size_t capacity = samples + 1024;
    struct Buffer file = {allocate(capacity, 1), 0, capacity};
    if (!stbi_write_jpg_to_func(append, &file, side, side, channels, original, quality)) {
        fail("could not encode the picture");
    }
    if (argc > 2) {
        FILE* output = open_file(argv[2], "wb");
        if (fwrite(file.bytes, 1, file.size, output) != file.size || fclose(output) != 0) {
            fail("could not write the file");
        }
    }

    int width = 0;
    int height = 0;
    uint8_t* decoded =
        stbi_load_from_memory(file.bytes, (int)file.size, &width, &height, NULL, channels);
    if (!decoded || width != side || height != side) {
        fail("could not decode the picture");
    }
    uint64_t error = 0;
    uint64_t digest = 0;
    for (size_t i = 0; i < samples; ++i) {
        error += abs(decoded[i] - original[i]);
        digest = fold(digest, decoded[i]);
    }
    printf("%d x %d in %zu bytes, total error %" PRIu64 ", digest %016" PRIx64 "\n", width, height,
           file.size, error, digest);
    stbi_image_free(decoded);
    free(file.bytes);
    free(original);
    return 0;
}
