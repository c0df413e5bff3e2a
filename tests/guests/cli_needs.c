// Asks for what its argument names, and fails if it does not get it.
#include <pthread.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static void* idle(void* argument) {
    return argument;
}

int main(int argc, char** argv) {
    if (argc > 1 && strcmp(argv[1], "threads") == 0) {
        pthread_t thread = 0;
        return pthread_create(&thread, NULL, idle, NULL) != 0;
    }
    if (argc > 1 && strcmp(argv[1], "sockets") == 0) {
        return socket(AF_INET, SOCK_STREAM, 0) < 0;
    }
    return fork() < 0;
}
