#include "cli/interruption.hpp"

#include <semaphore.h>

#include <atomic>
#include <csignal>
#include <cstdlib>

namespace upset::cli {
namespace {

// Requesting a stop is not safe in a signal handler, but waking a thread that does so is.
sem_t wake_up;
std::atomic<bool> is_deferred = false;
std::atomic<int> received = 0;

void on_signal(int number) {
    // `timeout` and batch systems may send SIGTERM twice, so only a second Ctrl-C insists.
    if (!is_deferred || (received.exchange(number) != 0 && number == SIGINT)) {
        std::_Exit(128 + number);
    }
    sem_post(&wake_up);
}

void handle_signals(void (*handler)(int)) {
    struct sigaction action = {};
    action.sa_handler = handler;
    action.sa_flags = SA_RESTART;
    sigaction(SIGINT, &action, nullptr);
    sigaction(SIGTERM, &action, nullptr);
}

} // namespace

Interruption::Interruption() {
    sem_init(&wake_up, 0, 0);
    watcher_ = std::thread([this] {
        while (sem_wait(&wake_up) != 0) {
        }
        source_.request_stop();
    });
    handle_signals(&on_signal);
}

Interruption::~Interruption() {
    is_deferred = false;
    sem_post(&wake_up);
    watcher_.join();
}

void Interruption::defer() {
    is_deferred = true;
}

int Interruption::exit_status() {
    return 128 + received;
}

} // namespace upset::cli
