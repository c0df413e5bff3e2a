// Makes, lists, moves and removes names.
#define _GNU_SOURCE
#include "linux_show.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static void list(const char* path) {
    struct dirent** entries = NULL;
    const long count = SHOW(scandir(path, &entries, NULL, alphasort));
    for (long index = 0; index < count; ++index) {
        printf("  %s, type %d\n", entries[index]->d_name, entries[index]->d_type);
    }
}

static void describe(const char* path) {
    struct stat status;
    struct statx extended;
    if (SHOW(lstat(path, &status)) == 0 && !S_ISDIR(status.st_mode)) {
        SHOW(statx(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, STATX_BASIC_STATS, &extended));
        printf("%s: mode %o, %ld bytes, %d links\n", path, status.st_mode, status.st_size,
               status.st_nlink);
        SHOW(extended.stx_ino == status.st_ino && extended.stx_mode == status.st_mode &&
             extended.stx_size == (size_t)status.st_size && extended.stx_nlink == status.st_nlink);
    }
}

static void folders(void) {
    SHOW(mkdir("new", 0777));
    SHOW(mkdir("new", 0777));
    SHOW(mkdir("new/inner/", 0700));
    SHOW(mkdir("absent/inner", 0777));
    SHOW(mkdir("words/inner", 0777));
    SHOW(rmdir("new"));
    SHOW(rmdir("tree"));
    SHOW(rmdir("words"));
    SHOW(rmdir("new/inner/."));
    SHOW(unlink("new"));
    SHOW(open("new", O_WRONLY));
    SHOW(open("words/", O_RDONLY));
    SHOW(open("words", O_DIRECTORY));
    SHOW(open("", O_RDONLY));
    SHOW(creat("absent/", 0666));
    const int folder = SHOW(open("new", O_DIRECTORY));
    SHOW(close(openat(folder, "inner/../file", O_CREAT | O_WRONLY, 0751)));
    SHOW(rename("new", "new/inner/self"));
    SHOW(rename("new", "moved"));
    SHOW(fchdir(folder));
    char path[PATH_MAX];
    puts(strrchr(getcwd(path, sizeof path), '/'));
    list(".");
    describe("file");
    SHOW(chdir("inner"));
    SHOW(rmdir("../inner"));
    SHOW(getcwd(path, sizeof path) == NULL);
    SHOW(creat("orphan", 0666));
    SHOW(fchdir(folder));
    SHOW(chdir(".."));
}

static void links(void) {
    char target[20] = "";
    SHOW(symlink("tree/deep", "short"));
    SHOW(readlink("short", target, 6));
    puts(target);
    SHOW(readlink("words", target, 6));
    list("short/..");
    describe("short");
    describe("link");
    SHOW(open("link", O_RDONLY | O_NOFOLLOW));
    SHOW(symlink("loop", "loop"));
    SHOW(open("loop", O_RDONLY));
    SHOW(symlink("born", "dangling"));
    SHOW(access("dangling", F_OK));
    SHOW(write(creat("dangling", 0644), "born", 4));
    SHOW(link("born", "twin"));
    SHOW(link("tree", "no"));
    describe("twin");
    SHOW(unlink("born"));
    describe("twin");
}

static void moves(void) {
    SHOW(rename("absent", "other"));
    SHOW(rename("words", "tree"));
    SHOW(rename("moved", "words"));
    SHOW(rename("moved", "tree"));
    SHOW(renameat2(AT_FDCWD, "words", AT_FDCWD, "numbers", RENAME_NOREPLACE));
    SHOW(rename("words", "swap"));
    SHOW(rename("numbers", "words"));
    SHOW(rename("swap", "numbers"));
    SHOW(rename("tree/deep/c", "moved/c"));
    SHOW(rmdir("tree/deep"));
    SHOW(rename("tree/a", "tree/deep"));
    SHOW(unlink("tree/b.txt"));
    SHOW(mkdir("tree/b.txt", 0755));
    SHOW(chmod("table", 0600));
    SHOW(umask(077));
    SHOW(close(creat("private", 0666)));
    describe("private");
    list(".");
    list("tree");
}

// More names than one call returns, removed while they are being listed.
static void remove_while_listing(void) {
    SHOW(mkdir("many", 0777));
    for (int index = 0; index < 2000; ++index) {
        char name[40];
        snprintf(name, sizeof name, "many/a-rather-long-name-%d", index);
        close(creat(name, 0666));
    }
    DIR* folder = opendir("many");
    int removed = 0;
    for (const struct dirent* entry = readdir(folder); entry != NULL; entry = readdir(folder)) {
        removed += unlinkat(dirfd(folder), entry->d_name, 0) == 0;
    }
    SHOW(removed);
    SHOW(rmdir("many"));
}

int main(void) {
    folders();
    links();
    moves();
    remove_while_listing();
    return 0;
}
