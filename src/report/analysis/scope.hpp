// The runs over which a share is taken: those of one target, or of all, each by what it stands for.
#pragma once

#include "report/summary.hpp"

namespace upset::report {

struct Scope {
    struct Member {
        std::size_t target = 0;
        /// Turns the weight of its runs into bits x time, or into bits where time does not apply.
        double factor = 1;
    };

    std::string name;
    std::vector<Member> members;
    bool is_sampled = false;
    double confidence = 0;

    /// Of `among`, which includes `hits`. Undecided runs, `open`, may add to both.
    /// Nothing if there is no run.
    [[nodiscard]] Cell share(const Count& hits, const Count& among, const Count& open = {}) const;

    /// Joins what was gathered for each target: a value with `times` and `+=`.
    template <class Value>
    [[nodiscard]] Value total(const std::vector<Value>& by_target) const {
        Value all{};
        for (const auto& [target, factor] : members) {
            all += by_target[target].times(factor);
        }
        return all;
    }
    /// The same for maps of such values.
    template <class Map>
    [[nodiscard]] auto totals(const std::vector<Map>& by_target) const {
        std::map<typename Map::key_type, typename Map::mapped_type> all;
        for (const auto& [target, factor] : members) {
            for (const auto& [key, value] : by_target[target]) {
                all[key] += value.times(factor);
            }
        }
        return all;
    }
    [[nodiscard]] Count failures(const Summary& summary) const;
};

inline constexpr std::string_view all_targets = "all";

/// Whether failing bit-cycles of these add up: each has them, and no fault is in two.
bool can_be_added(std::span<const TargetSummary* const> targets);

/// One for each target that has rates.
std::vector<Scope> target_scopes(const Summary& summary);
/// Those, after one of all targets if they can be added.
std::vector<Scope> scopes_of(const Summary& summary);

/// `l1d` of `l1d`, `reg.int` of `reg.int` and `mem` of `mem:0-99`.
std::string_view structure_of(std::string_view target);
/// Whether `name` is `family` or a part of it, such as `reg.int` or `reg:s1` of `reg`.
bool is_within(std::string_view name, std::string_view family);

} // namespace upset::report
