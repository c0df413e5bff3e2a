// How the faults of a sampled campaign are drawn.
#pragma once

#include "campaign/description.hpp"
#include "fault/draw.hpp"

namespace upset::campaign {

/// Each member stands for the option of its name.
struct FaultModel {
    std::uint64_t seed = 1;
    bool exhaustive = false; ///< nothing is drawn; allowed only if `is_single_upset`

    std::vector<std::string> targets;
    std::vector<std::string> pairs; ///< instead of `targets`
    bool class_first = false;
    bool valid_only = false;
    bool touched_only = false; ///< allowed only if `has_one_fault`

    fault::KindWeights kinds{1, 0, 0};
    std::optional<std::uint64_t> mask;
    unsigned bits = 1; ///< or fault::random_bits
    std::uint64_t bytes = 1;
    std::optional<std::uint64_t> duration;
    std::uint64_t period = 0;

    Window window;
    std::optional<fault::Trigger> at;
    std::optional<double> probability;
    std::uint64_t faults_per_run = 1;

    [[nodiscard]] fault::Duration duration_of(fault::Kind kind) const {
        return {duration.value_or(fault::default_span(kind)), period};
    }
    /// The kinds whose weight is not 0.
    [[nodiscard]] std::vector<fault::Kind> possible_kinds() const;
    [[nodiscard]] bool has_one_fault() const;
    /// Whether a run is one transient flip of one bit, at a random moment.
    [[nodiscard]] bool is_single_upset() const;
};

/// `FROM..TO`, where either trigger may be left out, or a function's name.
Window parse_window(std::string_view text);
/// Empty for the whole run.
std::string to_string(const Window& window);

/// `flip`, `stuck0`, `stuck1`, `random`, or a list with weights: `flip=0.9,stuck0=0.1`.
fault::KindWeights parse_kinds(std::string_view text);

Facts facts_of(const FaultModel& model);
/// For a report: "flip of 1 bit, transient; one a run, at a random moment".
std::string in_words(const FaultModel& model, fault::Clock clock);

} // namespace upset::campaign
