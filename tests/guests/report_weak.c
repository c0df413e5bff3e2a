// One planted weak variable, and ways to harden the program or only to seem to. `weak` holds the
// answer through nearly the whole run. The larger `passing` is needed only for short whiles.
#include <stdint.h>
#include <string.h>
#include <unistd.h>

enum { weak_words = 256, passing_words = 1024, padding_words = 16384, rounds = 8 };

volatile uint64_t weak[weak_words];
volatile uint64_t second_copy[weak_words];
volatile uint64_t third_copy[weak_words];
volatile uint64_t passing[passing_words];
volatile uint64_t padding[padding_words];

__attribute__((noinline)) static void idle(long turns) {
    while (turns-- > 0) {
        __asm__ volatile("");
    }
}

__attribute__((noinline)) static uint64_t work(void) {
    uint64_t total = 0;
    for (int round = 0; round < rounds; ++round) {
        for (int i = 0; i < passing_words; ++i) {
            passing[i] = (uint64_t)round + i;
        }
        for (int i = 0; i < passing_words; ++i) {
            total += passing[i];
        }
        idle(20000);
    }
    return total;
}

__attribute__((noinline)) static uint64_t add_up(int votes) {
    uint64_t total = 0;
    for (int i = 0; i < weak_words; ++i) {
        uint64_t value = weak[i];
        if (votes) {
            const uint64_t second = second_copy[i];
            const uint64_t third = third_copy[i];
            value = (value & second) | (value & third) | (second & third);
        }
        total += value;
    }
    return total;
}

int main(int argc, char** argv) {
    const char* variant = argc > 1 ? argv[1] : "";
    const int votes = strcmp(variant, "triplicated") == 0;
    const int spins = strcmp(variant, "idle-time") == 0;
    if (strcmp(variant, "idle-memory") == 0) {
        for (int i = 0; i < padding_words; i += 8) {
            padding[i] = 1;
        }
    }
    for (int i = 0; i < weak_words; ++i) {
        weak[i] = i;
        if (votes) {
            second_copy[i] = i;
            third_copy[i] = i;
        }
    }
    uint64_t answer = work();
    answer += add_up(votes);
    const int status = write(1, &answer, sizeof answer) != sizeof answer;
    idle(spins ? 600000 : 0);
    _exit(status);
}
