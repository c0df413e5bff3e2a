#include "campaign/outcome.hpp"

#include <algorithm>

namespace upset::campaign {
namespace {

constexpr int linux_sigabrt = 6;

Outcome classify_output(const std::vector<Output>& golden, const std::vector<Output>& given) {
    const auto same = [](const Output& a, const Output& b) {
        return a.name == b.name && (a.bytes == b.bytes || *a.bytes == *b.bytes);
    };
    if (std::ranges::equal(golden, given, same)) {
        return Outcome::masked;
    }
    const auto empty = [](const Output& output) { return output.bytes->empty(); };
    return std::ranges::all_of(given, empty) ? Outcome::no_output : Outcome::sdc;
}

} // namespace

std::string_view name_of(Ending ending) {
    switch (ending) {
    case Ending::exit: return "exit";
    case Ending::signal: return "signal";
    case Ending::detector: return "detector";
    case Ending::time_limit: return "time-limit";
    case Ending::output_limit: return "output-limit";
    case Ending::simulator_failure: return "simulator-failure";
    case Ending::divergence: return "divergence";
    case Ending::idle_limit: return "idle-limit";
    case Ending::manifestation_limit: return "manifestation-limit";
    }
    return {};
}

std::string_view name_of(Part part) {
    switch (part) {
    case Part::none: break;
    case Part::unused: return "unused";
    case Part::architectural: return "architectural";
    case Part::in_flight: return "in-flight";
    case Part::instructions: return "instructions";
    case Part::data: return "data";
    }
    return {};
}

std::string_view name_of(Severity severity) {
    return severity == Severity::tolerable ? "tolerable" : "egregious";
}

Outcome classify(const GoldenRun& golden, const RunResult& result) {
    if (!result.injected) {
        return Outcome::not_injected;
    }
    switch (result.ending) {
    case Ending::detector: return Outcome::detected;
    case Ending::signal: return result.code == linux_sigabrt ? Outcome::detected : Outcome::crash;
    case Ending::simulator_failure: return Outcome::assertion;
    case Ending::time_limit:
    case Ending::output_limit: return Outcome::timeout;
    case Ending::divergence: return Outcome::corrupt;
    case Ending::idle_limit:
    case Ending::manifestation_limit: return Outcome::undecided;
    case Ending::exit: break;
    }
    return result.code == golden.result.code
               ? classify_output(golden.result.outputs, result.outputs)
               : Outcome::detected;
}

} // namespace upset::campaign
