// Reads, writes and positions files, pipes and devices.
#define _GNU_SOURCE
#include "linux_show.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/select.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

static char buffer[100000];

static void show_read(int file, size_t size) {
    const long count = SHOW(read(file, buffer, size));
    for (long index = 0; index < count; ++index) {
        putchar(buffer[index] == 0 ? '.' : buffer[index]);
    }
    putchar('\n');
}

static void offsets(void) {
    const int file = SHOW(open("made", O_RDWR | O_CREAT | O_EXCL, 0666));
    SHOW(open("made", O_RDWR | O_CREAT | O_EXCL, 0666));
    SHOW(write(file, "hello world", 11));
    SHOW(lseek(file, 5, SEEK_END));
    SHOW(write(file, "gap", 3));
    SHOW(pwrite(file, "J", 1, 0));
    SHOW(pread(file, buffer, 4, -1));
    SHOW(lseek(file, -100, SEEK_CUR));
    SHOW(lseek(file, 0, 77));
    const int copy = SHOW(dup(file));
    SHOW(lseek(copy, 0, SEEK_SET));
    show_read(file, 100);
    SHOW(ftruncate(file, 3));
    SHOW(ftruncate(file, 9));
    SHOW(lseek(copy, 0, SEEK_SET));
    show_read(file, 100);
    SHOW(fcntl(copy, F_SETFL, O_APPEND));
    SHOW(fcntl(file, F_GETFL) & (O_ACCMODE | O_APPEND));
    SHOW(lseek(file, 0, SEEK_SET));
    const struct iovec parts[] = {{"one ", 4}, {NULL, 0}, {"two", 3}};
    SHOW(writev(file, parts, 3));
    const struct iovec halves[] = {{buffer + 4, 4}, {buffer, 4}};
    SHOW(preadv(file, halves, 2, 9));
    printf("%.3s %.4s\n", buffer, buffer + 4);
    SHOW(posix_fallocate(file, 10, 5000));
    SHOW(lseek(file, 0, SEEK_END));
    SHOW(fcntl(file, F_DUPFD_CLOEXEC, 40));
    SHOW(fcntl(40, F_GETFD));
    SHOW(dup2(file, 40));
    SHOW(fcntl(40, F_GETFD));
    SHOW(dup3(40, 40, 0));
    SHOW(close(40));
    SHOW(close(40));
    SHOW(isatty(file));
}

static void existing_files(void) {
    const int input = SHOW(open("words", O_RDONLY));
    SHOW(write(input, "x", 1));
    SHOW(ftruncate(input, 0));
    const int changed = SHOW(open("words", O_RDWR));
    SHOW(pwrite(changed, "CHANGED", 7, 4093));
    SHOW(lseek(input, 4080, SEEK_SET));
    show_read(input, 40);
    SHOW(truncate("words", 5000));
    SHOW(truncate("words", 9000));
    const int output = SHOW(creat("copy", 0600));
    off_t from = 100;
    SHOW(sendfile(output, input, &from, 50));
    SHOW(from);
    SHOW(sendfile(output, input, NULL, 1 << 30));
    SHOW(read(output, buffer, 1));
    SHOW(unlink("words"));
    SHOW(pwrite(changed, "nameless", 8, 0));
    SHOW(lseek(input, 0, SEEK_SET));
    show_read(input, 20);
    SHOW(write(creat("numbers", 0644), "replaced", 8));
    SHOW(close(creat("tree/a", 0644)));
    SHOW(unlink("tree/a"));

    FILE* scratch = tmpfile();
    fputs("scratch", scratch);
    SHOW(fseek(scratch, 0, SEEK_SET));
    SHOW(fgetc(scratch));
}

static void pipes(void) {
    int ends[2];
    SHOW(pipe2(ends, O_NONBLOCK));
    show_read(ends[0], 10);
    struct pollfd watched[] = {{ends[0], POLLIN, 0}, {ends[1], POLLOUT, 0}, {99, POLLIN, 0}};
    SHOW(poll(watched, 1, 1));
    SHOW(write(ends[1], "through", 7));
    SHOW(poll(watched, 3, -1));
    printf("%d %d %d\n", watched[0].revents, watched[1].revents, watched[2].revents);
    fd_set readable;
    FD_ZERO(&readable);
    FD_SET(ends[0], &readable);
    SHOW(select(ends[1] + 1, &readable, NULL, NULL, NULL));
    SHOW(FD_ISSET(ends[0], &readable));
    int waiting = 0;
    SHOW(ioctl(ends[0], FIONREAD, &waiting));
    SHOW(waiting);
    SHOW(lseek(ends[0], 0, SEEK_SET));
    show_read(ends[0], 3);
    show_read(ends[0], 10);
    SHOW(write(ends[1], buffer, sizeof buffer));
    SHOW(write(ends[1], buffer, 1));
    SHOW(close(ends[1]));
    SHOW(read(ends[0], buffer, sizeof buffer));
    SHOW(read(ends[0], buffer, 1));
    SHOW(pipe(ends));
    SHOW(close(ends[0]));
    signal(SIGPIPE, SIG_IGN);
    SHOW(write(ends[1], "x", 1));
}

static void devices(void) {
    show_read(open("/dev/zero", O_RDONLY), 5);
    show_read(open("/dev/null", O_RDONLY), 5);
    SHOW(write(open("/dev/null", O_WRONLY | O_CREAT | O_TRUNC, 0666), buffer, 500));
    SHOW(write(open("/dev/full", O_WRONLY), buffer, 500));
    SHOW(read(open("/dev/urandom", O_RDONLY), buffer, 500));
    show_read(STDIN_FILENO, 4);
    show_read(open("/dev/stdin", O_RDONLY), 100);
    SHOW(write(open("/dev/stderr", O_WRONLY), "by name\n", 8));
}

int main(void) {
    offsets();
    existing_files();
    pipes();
    devices();
    return 0;
}
