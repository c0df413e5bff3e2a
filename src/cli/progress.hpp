// Shows on standard error how far a campaign is: a bar on a terminal, else a line now and then.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>

namespace upset::cli {

/// As in `40 s` or `1.5 h`.
std::string time_in_words(double seconds);

class Progress {
public:
    Progress();
    /// Clears the bar.
    ~Progress();
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;

    /// Names a step of unknown length, on a terminal only.
    void announce(const std::string& step) const;
    void start(std::uint64_t runs);
    void advance(std::uint64_t runs);

private:
    using Clock = std::chrono::steady_clock;

    bool is_terminal_;
    std::uint64_t total_ = 0;
    std::uint64_t done_ = 0;
    // Runs that cost nothing come first, so the pace is measured from the first results on.
    std::uint64_t first_done_ = 0;
    Clock::time_point first_moment_;
    Clock::time_point next_line_;
};

} // namespace upset::cli
