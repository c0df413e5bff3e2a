// Turns Ctrl-C and SIGTERM into an orderly stop. Only one may exist at a time.
#pragma once

#include <stop_token>
#include <thread>

namespace upset::cli {

class Interruption {
public:
    /// From here on a signal ends the process at once, as there is nothing to save yet.
    Interruption();
    ~Interruption();
    Interruption(const Interruption&) = delete;
    Interruption& operator=(const Interruption&) = delete;

    /// From here on the first signal only requests a stop.
    static void defer();
    [[nodiscard]] std::stop_token token() const { return source_.get_token(); }
    /// 128 plus the signal's number.
    static int exit_status();

private:
    std::stop_source source_;
    std::thread watcher_;
};

} // namespace upset::cli
