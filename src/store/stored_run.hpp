// A run as it is read back. Its text lasts only until the next run is read.
#pragma once

#include "campaign/outcome.hpp"

namespace upset::store {

struct StoredRun {
    std::size_t target = 0; ///< its index in the description
    campaign::Outcome outcome = campaign::Outcome::not_injected;
    double weight = 1;
    campaign::Epochs epochs; ///< without the end; under Columns::few, only the first effect

    // Only under Columns::all.
    std::uint64_t number = 0;
    std::string_view faults;
    std::string_view ending;
    std::optional<std::uint64_t> exit_status;
    std::optional<std::uint64_t> signal;
    std::string_view detector;
    std::optional<std::uint64_t> latency;
    campaign::Epochs epoch_cycles;
    std::string_view part;
    campaign::Holding holding;
    const campaign::Place* reader = nullptr;
    const campaign::Place* end = nullptr;
    bool wrong_output = false;
    std::string_view corrector;
    std::optional<std::uint64_t> correction_latency;
    std::string_view severity;
    std::optional<double> counter_variation;
    std::string_view counters;
    double deviation = 0; ///< these three as in campaign::Timing
    double stall = 0;
    std::string_view deviating_task;

    /// 0 if the run has none of that name.
    [[nodiscard]] std::uint64_t counter(std::string_view name) const;
};

/// Reading all takes several times as long.
enum class Columns : std::uint8_t { few, all };

} // namespace upset::store
