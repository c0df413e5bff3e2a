// Shows on standard error how far a campaign is: a bar on a terminal, else a line now and then.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>

namespace upset::cli {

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
    Clock::time_point start_;
    Clock::time_point next_line_;
};

} // namespace upset::cli
