// sort [POINTS]: sorts points by their distance from the origin, with the C library's qsort.
#include "example.h"

#include <inttypes.h>

struct Point {
    int32_t x, y, z;
    uint32_t serial;
};

static int64_t squared_distance(const struct Point* point) {
    return (int64_t)point->x * point->x + (int64_t)point->y * point->y +
           (int64_t)point->z * point->z;
}

static int compare_points(const void* left, const void* right) {
    const struct Point* a = left;
    const struct Point* b = right;
    const int64_t difference = squared_distance(a) - squared_distance(b);
    if (difference != 0) {
        return difference < 0 ? -1 : 1;
    }
    return (a->serial > b->serial) - (a->serial < b->serial);
}

static int32_t random_coordinate(uint64_t* seed) {
    return (int32_t)(next_random(seed) % 20001) - 10000;
}

int main(int argc, char** argv) {
    const size_t count = size_argument(argc, argv, 1500, 4000000);
    struct Point* points = allocate(count, sizeof *points);
    uint64_t seed = 1;
    for (size_t i = 0; i < count; ++i) {
        points[i].x = random_coordinate(&seed);
        points[i].y = random_coordinate(&seed);
        points[i].z = random_coordinate(&seed);
        points[i].serial = (uint32_t)i;
    }

    qsort(points, count, sizeof *points, compare_points);

    for (size_t quarter = 0; quarter <= 4; ++quarter) {
        const struct Point* point = &points[(count - 1) * quarter / 4];
        printf("%3zu%%: (%d, %d, %d)\n", 25 * quarter, point->x, point->y, point->z);
    }
    uint64_t digest = 0;
    for (size_t i = 0; i < count; ++i) {
        digest = fold(fold(digest, points[i].serial), squared_distance(&points[i]));
    }
    printf("%zu points, digest %016" PRIx64 "\n", count, digest);
    free(points);
    return 0;
}
