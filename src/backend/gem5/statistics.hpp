// Makes the 20 performance counters of the CHAOS paper's table II from gem5's stats.txt.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace upset::gem5 {

/// The paths of a CPU and of its first-level caches, which are empty if it has none.
struct CounterSources {
    std::string cpu;
    std::string l1i;
    std::string l1d;
};

/// Reads the last dump in `text`. Throws std::runtime_error if that lacks the CPU.
std::map<std::string, std::uint64_t> counters_in(std::string_view text,
                                                 const CounterSources& sources);

} // namespace upset::gem5
