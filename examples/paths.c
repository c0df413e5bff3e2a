// paths [TOWNS]: Dijkstra's shortest paths, with a binary heap, in a random road network.
#include "example.h"

#include <inttypes.h>

enum { roads_per_town = 6, starts = 4 };

struct Road {
    uint32_t to;
    uint32_t length;
};

/// A binary heap of routes from the start, the shortest on top.
struct Frontier {
    struct Road* routes;
    size_t count;
};

static void push(struct Frontier* frontier, struct Road route) {
    size_t hole = frontier->count++;
    while (hole > 0 && frontier->routes[(hole - 1) / 2].length > route.length) {
        frontier->routes[hole] = frontier->routes[(hole - 1) / 2];
        hole = (hole - 1) / 2;
    }
    frontier->routes[hole] = route;
}

static struct Road pop(struct Frontier* frontier) {
    struct Road* routes = frontier->routes;
    const struct Road shortest = routes[0];
    const struct Road last = routes[--frontier->count];
    size_t hole = 0;
    for (size_t child = 1; child < frontier->count; child = 2 * hole + 1) {
        if (child + 1 < frontier->count && routes[child + 1].length < routes[child].length) {
            ++child;
        }
        if (last.length <= routes[child].length) {
            break;
        }
        routes[hole] = routes[child];
        hole = child;
    }
    routes[hole] = last;
    return shortest;
}

static void find_distances(const struct Road* roads, size_t towns, uint32_t start,
                           uint32_t* distances) {
    struct Frontier frontier = {allocate(towns * roads_per_town + 1, sizeof(struct Road)), 0};
    for (size_t town = 0; town < towns; ++town) {
        distances[town] = UINT32_MAX;
    }
    distances[start] = 0;
    push(&frontier, (struct Road){start, 0});
    while (frontier.count > 0) {
        const struct Road route = pop(&frontier);
        if (route.length > distances[route.to]) {
            continue;
        }
        for (size_t i = 0; i < roads_per_town; ++i) {
            const struct Road road = roads[(size_t)route.to * roads_per_town + i];
            const uint32_t length = route.length + road.length;
            if (length < distances[road.to]) {
                distances[road.to] = length;
                push(&frontier, (struct Road){road.to, length});
            }
        }
    }
    free(frontier.routes);
}

int main(int argc, char** argv) {
    const size_t towns = size_argument(argc, argv, 500, 4000000);
    struct Road* roads = allocate(towns * roads_per_town, sizeof *roads);
    uint64_t seed = 1;
    for (size_t i = 0; i < towns * roads_per_town; ++i) {
        // A ring road makes every town reachable.
        const size_t to = i % roads_per_town == 0 ? i / roads_per_town + 1 : next_random(&seed);
        roads[i] = (struct Road){(uint32_t)(to % towns), 1 + next_random(&seed) % 1000};
    }

    uint32_t* distances = allocate(towns, sizeof *distances);
    for (int i = 0; i < starts; ++i) {
        const uint32_t start = next_random(&seed) % towns;
        find_distances(roads, towns, start, distances);
        uint64_t total = 0;
        size_t farthest = 0;
        for (size_t town = 0; town < towns; ++town) {
            total += distances[town];
            farthest = distances[town] > distances[farthest] ? town : farthest;
        }
        printf("from %" PRIu32 ": total %" PRIu64 ", farthest is %zu at %" PRIu32 "\n", start,
               total, farthest, distances[farthest]);
    }
    free(distances);
    free(roads);
    return 0;
}
