// What a faulty run amounts to, judged against the golden run.
#pragma once

#include "campaign/backend.hpp"

#include <array>
#include <string_view>

namespace upset::campaign {

/// In the order of reports.
enum class Outcome : std::uint8_t {
    masked,
    sdc,
    no_output,
    detected,
    crash,
    timeout,
    assertion,
    corrupt,
    undecided,
    not_injected,
};

struct OutcomeInfo {
    Outcome outcome;
    std::string_view name;
    std::string_view meaning;
};

/// Indexed by Outcome.
inline constexpr std::array<OutcomeInfo, 10> outcomes{{
    {Outcome::masked, "masked", "gave the output of the golden run"},
    {Outcome::sdc, "sdc", "silent data corruption: ended normally, with other output"},
    {Outcome::no_output, "no-output", "ended normally, but gave no output at all"},
    {Outcome::detected, "detected", "aborted, exited with another status or reached a detector"},
    {Outcome::crash, "crash", "died of a signal or a trap"},
    {Outcome::timeout, "timeout", "passed the limit on time or the cap on output"},
    {Outcome::assertion, "assert", "made the simulator itself fail"},
    {Outcome::corrupt, "corrupt", "changed the program flow"},
    {Outcome::undecided, "undecided", "was cut off by a lossy limit"},
    {Outcome::not_injected, "not-injected", "no fault fired; left out of the rates"},
}};

constexpr std::string_view name_of(Outcome outcome) {
    return outcomes.at(static_cast<std::size_t>(outcome)).name;
}

/// How bad an SDC is, by the user's scoring command.
enum class Severity : std::uint8_t { tolerable, egregious };

std::string_view name_of(Ending ending);
/// Empty for `none`.
std::string_view name_of(Part part);
std::string_view name_of(Severity severity);

Outcome classify(const GoldenRun& golden, const RunResult& result);

} // namespace upset::campaign
