// What is known of a campaign besides its runs.
#pragma once

#include "campaign/backend.hpp"

namespace upset::campaign {

/// Keys and values, each key once.
using Facts = std::vector<std::pair<std::string, std::string>>;

std::optional<std::string> find_fact(const Facts& facts, std::string_view key);

/// One phrase for each key whose value differs, or that only one side has.
std::vector<std::string> differences(const Facts& stored, const Facts& wanted);

/// The value of `--detect-within`, in the unit of RunResult::latency. Throws InputError.
std::uint64_t parse_latency(std::string_view text, bool is_firmware);

Facts facts_of(const Workload& workload);
Facts facts_of(const GoldenRun& golden, fault::Clock clock);
/// The part of an identity that is known before the golden run.
Facts without_golden_facts(Facts identity);

/// What a report must know of a target to turn counts into rates.
struct TargetPlan {
    std::string name;
    std::uint64_t planned = 0; ///< runs, over all shards
    std::uint64_t bits = 0;    ///< 0 for faults from a list, which are no sample
    /// Fewer than `bits` if the rest is known to be masked, and so was not sampled.
    std::uint64_t sampled_bits = 0;
    /// The length of the window, if the runs are a uniform sample of single transient bit flips
    /// in bits x time. Otherwise 0.
    std::uint64_t exposure = 0;
    std::string condition; ///< what the rates are conditional on, if anything
    /// If the runs and their weights cover the whole target: the moments at which a fault fires.
    std::optional<std::uint64_t> exhausted_moments{};
};

struct Description {
    Facts identity; ///< all that decides the result of a run
    Facts notes;    ///< the rest, which may change when the campaign is extended
    std::vector<TargetPlan> targets;
    double golden_seconds = 0;
};

/// The keys that more than one part reads.
namespace key {
inline constexpr const char* program = "program";
inline constexpr const char* argument_prefix = "argument.";
inline constexpr const char* machine = "machine";
inline constexpr const char* seed = "seed";
inline constexpr const char* touched_only = "touched-only";
inline constexpr const char* detector_prefix = "detect.";
inline constexpr const char* corrector_prefix = "corrected.";
inline constexpr const char* counters = "counters";
/// Absent when observing output; otherwise `program-flow`.
inline constexpr const char* observe = "observe";
inline constexpr const char* observe_timing = "observe-timing";
inline constexpr const char* idle_limit = "idle-limit";
inline constexpr const char* manifestation_limit = "manifestation-limit";
inline constexpr const char* early_switch = "early-switch";
inline constexpr const char* gefin = "gefin";
inline constexpr const char* counter_prefix = "golden.counter.";
inline constexpr const char* instructions = "golden.instructions";
inline constexpr const char* cycles = "golden.cycles"; ///< only if the sampling clock is `cycle`
inline constexpr const char* nanoseconds = "golden.nanoseconds"; ///< only if it is `time`
inline constexpr const char* board = "board";
inline constexpr const char* watchdog = "machine.board.watchdog.address";
inline constexpr const char* exit_status = "golden.exit-status";
inline constexpr const char* confidence = "confidence";       ///< a note
inline constexpr const char* faults = "faults";               ///< a note: the fault model in words
inline constexpr const char* detect_within = "detect-within"; ///< a note, as the user gave it
/// A note that only firmware has: a share of the golden run.
inline constexpr const char* tolerance = "tolerance";
/// A note: `dwarf`, `symbols` or `none`, for what the program gave attribution to work with.
inline constexpr const char* debug_information = "debug-information";

} // namespace key

} // namespace upset::campaign
