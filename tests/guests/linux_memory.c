// Maps, moves and protects memory.
#define _GNU_SOURCE
#include "linux_show.h"

#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static const size_t page = 4096;
static const int read_write = PROT_READ | PROT_WRITE;
static const int anonymous = MAP_PRIVATE | MAP_ANONYMOUS;

static void anonymous_memory(void) {
    char* area = mmap(NULL, 4 * page, read_write, anonymous, -1, 0);
    memset(area, 'x', 4 * page);
    SHOW(mmap(area + page, page, read_write, anonymous | MAP_FIXED, -1, 0) == area + page);
    SHOW(madvise(area + 2 * page, page, MADV_DONTNEED));
    printf("%d %d %d %d\n", area[0], area[page], area[2 * page], area[3 * page]);
    SHOW(mmap(area + 1, page, read_write, anonymous | MAP_FIXED, -1, 0));
    SHOW(mmap(NULL, 0, read_write, anonymous, -1, 0));
    SHOW(mmap(NULL, page, read_write, MAP_PRIVATE, 99, 0));
    SHOW(munmap(area + 1, page));
    SHOW(mremap(area, page, 2 * page, 0));
    char* moved = mremap(area, page, 100 * page, MREMAP_MAYMOVE);
    printf("%d %d %d\n", moved != area, moved[page - 1], moved[100 * page - 1]);
    SHOW(mremap(moved, 100 * page, page, 0) == moved);
    SHOW(mprotect(moved, page, PROT_READ));
    SHOW(read(open("words", O_RDONLY), moved, 1));
    SHOW(mprotect(moved + page, page, PROT_READ));
}

static void heap(void) {
    unsigned char* block = NULL;
    size_t filled = 0;
    for (size_t size = 1000; size < 4000000; size *= 3) {
        unsigned char* grown = realloc(block, size);
        if (grown == NULL) {
            abort();
        }
        for (block = grown; filled < size; filled += 97) {
            block[filled] = filled % 251;
        }
    }
    long sum = 0;
    for (size_t index = 0; index < filled; index += 97) {
        sum += block[index];
    }
    SHOW(sum);
    free(block);
    char* start = sbrk(100000);
    start[99999] = 1;
    SHOW((char*)sbrk(-100000) - start);
}

static void files(void) {
    const int input = open("words", O_RDONLY);
    char* copy = mmap(NULL, page, read_write, MAP_PRIVATE, input, (off_t)page);
    copy[0] = '!';
    printf("%.20s\n", copy);
    SHOW(mmap(NULL, page, read_write, MAP_SHARED, input, 0));

    const int output = open("mapped", O_RDWR | O_CREAT, 0644);
    SHOW(ftruncate(output, 5000));
    char* shared = mmap(NULL, 2 * page, read_write, MAP_SHARED, output, 0);
    char seen[8] = "";
    memcpy(shared + page - 2, "stored", 7);
    SHOW(pread(output, seen, 6, (off_t)page - 2));
    SHOW(pwrite(output, "written", 7, 10));
    printf("%s %s\n", seen, shared + 10);
    SHOW(close(output));
    memcpy(shared + 100, "unmapped", 9);
    SHOW(munmap(shared, page));
    memcpy(shared + page + 100, "left mapped", 12);
}

static void generated_code(void) {
    uint32_t* code = mmap(NULL, page, read_write | PROT_EXEC, anonymous, -1, 0);
    for (uint32_t value = 1; value < 4; ++value) {
        code[0] = 0x00000513 | (value << 20); // li a0, value
        code[1] = 0x00008067;                 // ret
        __builtin___clear_cache((char*)code, (char*)(code + 2));
        SHOW(((int (*)(void))code)());
    }
}

int main(void) {
    anonymous_memory();
    heap();
    files();
    generated_code();
    return 0;
}
