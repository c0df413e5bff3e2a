#include "evidence.hh"

#include "base/logging.hh"
#include "sim/cur_tick.hh"

#include <csignal>
#include <cstdio>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>
#include <utility>

namespace gem5::chaos {
namespace {

/// The limit on guest time cannot end a run in which gem5 itself loops or blocks.
constexpr int stallSeconds = 20;

std::function<void()> noteState;

void checkProgress(int) {
    static Tick lastTick = MaxTick;
    static int seconds = 0;
    seconds = std::exchange(lastTick, curTick()) == curTick() ? seconds + 1 : 0;
    if (seconds == stallSeconds) {
        endRun(Ending::stalled);
    }
}

} // namespace

Evidence& evidence() {
    static Evidence* const shared = [] {
        void* const page = mmap(nullptr, sizeof(Evidence), PROT_READ | PROT_WRITE,
                                MAP_SHARED | MAP_ANONYMOUS, -1, 0);
        panic_if(page == MAP_FAILED, "no memory for a run's evidence");
        return new (page) Evidence;
    }();
    return *shared;
}

void guardProcess(std::function<void()> note) {
    noteState = std::move(note);
    // `panic` aborts and `fatal` exits, each after it has printed why.
    std::signal(SIGABRT, [](int) { endRun(Ending::unknown); });
    std::atexit([] { endRun(Ending::unknown); });
    // gem5 passes a RISC-V guest's ebreak on to its own debugger.
    std::signal(SIGTRAP, [](int) { endRun(Ending::guestSignal, SIGTRAP); });
    std::signal(SIGALRM, checkProgress);
    const itimerval timer{{1, 0}, {1, 0}};
    setitimer(ITIMER_REAL, &timer, nullptr);
}

void endRun(Ending ending, uint64_t code) {
    evidence().ending = ending;
    evidence().code = code;
    noteState();
    _exit(1);
}

} // namespace gem5::chaos

/// gem5 serves a guest's /proc/meminfo and the like from `tmpfile`, and crashes if that fails. The
/// C library's needs a writable /tmp, which a confined run lacks.
extern "C" FILE* tmpfile() {
    return fdopen(memfd_create("tmpfile", 0), "w+");
}
