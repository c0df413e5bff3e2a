#include "cli/progress.hpp"

#include "report/terminal.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cmath>
#include <iostream>

namespace upset::cli {
namespace {

constexpr std::chrono::seconds line_interval(10);
constexpr std::uint64_t bar_width = 20;

} // namespace

std::string time_in_words(double seconds) {
    if (seconds < 100) {
        return fmt::format("{:.0f} s", std::ceil(seconds));
    }
    return seconds < 6000 ? fmt::format("{:.0f} min", seconds / 60)
                          : fmt::format("{:.1f} h", seconds / 3600);
}

Progress::Progress() : is_terminal_(isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() {
    announce("");
}

void Progress::announce(const std::string& step) const {
    if (is_terminal_) {
        // A line that wraps could not be cleared.
        winsize size{};
        const bool has_width = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 1;
        std::cerr << "\r\x1b[K" + step.substr(0, has_width ? size.ws_col - 1 : step.size());
    }
}

void Progress::start(std::uint64_t runs) {
    total_ = runs;
    next_line_ = Clock::now() + line_interval;
    advance(0);
}

void Progress::advance(std::uint64_t runs) {
    done_ += runs;
    const Clock::time_point now = Clock::now();
    if (first_done_ == 0) {
        first_done_ = done_;
        first_moment_ = now;
    }
    if (total_ == 0 || (!is_terminal_ && now < next_line_)) {
        return;
    }
    std::string status =
        fmt::format("{} of {} runs", report::with_commas(done_), report::with_commas(total_));
    if (done_ == 0) {
        status += ", watching the faults first";
    } else if (done_ > first_done_) {
        const double elapsed = std::chrono::duration<double>(now - first_moment_).count();
        const double share_left =
            static_cast<double>(total_ - done_) / static_cast<double>(done_ - first_done_);
        status += ", about " + time_in_words(elapsed * share_left) + " left";
    }
    if (is_terminal_) {
        announce(fmt::format("[{:<{}}] {}", std::string(bar_width * done_ / total_, '#'), bar_width,
                             status));
    } else {
        std::cerr << status + '\n';
        next_line_ = now + line_interval;
    }
}

} // namespace upset::cli
