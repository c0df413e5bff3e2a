// Does random things to a few names and descriptors. Its arguments are a seed and a count.
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define PICK(array) (array)[rand() % (sizeof(array) / sizeof *(array))]

static const char* const paths[] = {
    "a",       "b",    "a/a",    "a/b",       "b/a",         "a/",         "words",
    "numbers", "link", "link/a", "tree",      "tree/a",      "tree/b.txt", "tree/a/a",
    "words/a", "b/",   "table",  "tree/deep", "tree/deep/c",
};
static const int flags[] = {
    O_RDONLY,
    O_RDWR,
    O_RDWR | O_CREAT,
    O_RDWR | O_CREAT | O_TRUNC,
    O_RDWR | O_CREAT | O_EXCL,
    O_RDWR | O_APPEND,
    O_WRONLY | O_TRUNC | O_NOFOLLOW,
};
static int files[] = {10, 11, 12};

static long reopen(const char* path, int file) {
    const int opened = open(path, PICK(flags), 0644);
    return opened < 0 ? -1 : dup2(opened, file) + close(opened);
}

static long checksum(int file) {
    unsigned char bytes[5000];
    long sum = read(file, bytes, sizeof bytes);
    for (long index = sum; index-- > 0;) {
        sum = (sum * 31 + bytes[index]) % 1000003;
    }
    return sum;
}

static long describe(const char* path) {
    struct stat status;
    if (lstat(path, &status) != 0) {
        return -1;
    }
    return S_ISDIR(status.st_mode) ? 0 : (status.st_size * 100) + status.st_nlink;
}

// Folders that were there at the start cannot be renamed, and they are all in `tree`.
static long move(const char* from, const char* to) {
    struct stat status;
    const int is_folder = lstat(from, &status) == 0 && S_ISDIR(status.st_mode);
    return is_folder && (strchr(from, '/') != NULL || from[0] == 't') ? 0 : rename(from, to);
}

static long act(int action, const char* path, const char* other, int file) {
    switch (action) {
    case 0:
    case 1: return reopen(path, file);
    case 2: return write(file, path, strlen(path));
    case 3: return checksum(file);
    case 4: return lseek(file, rand() % 9000, SEEK_SET);
    case 5: return ftruncate(file, rand() % 9000);
    case 6: return mkdir(path, 0755);
    case 7: return rmdir(path);
    case 8: return unlink(path);
    case 9: return symlink(other, path);
    case 10: return link(path, other);
    case 11: return move(path, other);
    default: return describe(path);
    }
}

int main(int count, char** arguments) {
    if (count != 3) {
        return 2;
    }
    srand(atoi(arguments[1]));
    for (int step = atoi(arguments[2]); step > 0; --step) {
        const int action = rand() % 13;
        const char* path = PICK(paths);
        const char* other = PICK(paths);
        const int file = PICK(files);
        printf("%d %s %s %d: %ld\n", action, path, other, file, act(action, path, other, file));
    }
    return 0;
}
