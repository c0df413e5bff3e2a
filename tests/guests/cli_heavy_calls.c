// Repeats the system call that its argument names. A fault in `size` makes each one huge.
#define _GNU_SOURCE
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

volatile size_t size = 16;

int main(int argc, char** argv) {
    const int zeros = open("/dev/zero", O_RDONLY);
    const int sink = open("/dev/null", O_WRONLY);
    char* const unmapped = (char*)8;
    const int file = memfd_create("file", 0);
    long failures = ftruncate(file, 1 << 19) != 0;
    for (int round = 0; round < 1000 && argc > 1; ++round) {
        if (strcmp(argv[1], "sendfile") == 0) {
            off_t start = 0;
            failures += sendfile(sink, file, &start, size) < 0;
        } else if (strcmp(argv[1], "mmap") == 0) {
            failures +=
                mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED;
        } else if (strcmp(argv[1], "write") == 0) {
            static const char text[1 << 21];
            failures += write(STDOUT_FILENO, text, size % sizeof text) < 0;
        } else {
            failures += read(zeros, unmapped, size) < 0;
        }
    }
    return failures != 0;
}
