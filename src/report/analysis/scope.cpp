#include "report/analysis/scope.hpp"

namespace upset::report {
namespace {

/// Of `var:EXPRESSION`, without its scope.
std::string_view variable_in(std::string_view target) {
    target.remove_prefix(target.rfind(':') + 1);
    return target.substr(0, target.find_first_of(".[+-"));
}

bool is_storage(std::string_view structure) {
    return structure == "mem" || structure == "l1i" || structure == "l1d" || structure == "l2";
}

/// Variables, or a kernel's group of them.
bool is_data(std::string_view structure) {
    const std::string_view family = structure.substr(0, structure.find('.'));
    return structure == "var" ||
           (family != structure && family != "reg" && family != "prf" && !is_storage(family));
}

/// Errs towards yes. Only one order of the two needs to say so.
bool may_cover(std::string_view first, std::string_view second) {
    const std::string_view one = structure_of(first);
    const std::string_view other = structure_of(second);
    if (one == "var" && other == "var") {
        return variable_in(first) == variable_in(second);
    }
    if (is_data(one)) {
        // It lives in memory and caches. A kernel's groups share no byte.
        return other == "var" || is_storage(other);
    }
    if (is_within(one, "reg")) {
        const bool is_class = first == one;
        return is_within(other, "prf") || (first == "reg" && is_within(other, "reg")) ||
               (is_class && other == "reg");
    }
    return one == other;
}

} // namespace

Cell Scope::share(const Count& hits, const Count& among, const Count& open) const {
    const Count all = among + open;
    if (among.runs == 0) {
        return {};
    }
    // A sample with unequal weights is worth this many runs of equal weight (Kish). Its heaviest
    // runs are rare, and often missing, so the spread allows for one more of them.
    const double heaviest =
        members.size() > 1 ? std::ranges::max(members, {}, &Member::factor).factor : 0;
    const double trials = all.weight * all.weight / (all.squares + (heaviest * heaviest));
    const auto share_of = [&](const Count& part) {
        const double value = part.runs == all.runs ? 1 : part.weight / all.weight;
        return is_sampled ? stats::wilson(value * trials, trials, confidence)
                          : stats::Estimate::exactly(value);
    };
    return Figure{stats::Estimate::between(share_of(hits), share_of(hits + open)), is_sampled};
}

Count Scope::failures(const Summary& summary) const {
    Count all;
    for (const auto& [target, factor] : members) {
        all += summary.targets[target].failures().times(factor);
    }
    return all;
}

bool can_be_added(std::span<const TargetSummary* const> targets) {
    return std::ranges::all_of(targets, [&](const TargetSummary* first) {
        return first->has_bit_ticks() &&
               std::ranges::none_of(targets, [&](const TargetSummary* second) {
                   return first != second && may_cover(first->plan.name, second->plan.name);
               });
    });
}

std::vector<Scope> target_scopes(const Summary& summary) {
    std::vector<Scope> scopes;
    for (std::size_t index = 0; index < summary.targets.size(); ++index) {
        const TargetSummary& target = summary.targets[index];
        if (target.has_rates()) {
            const double space = static_cast<double>(target.plan.sampled_bits) *
                                 std::max<double>(target.plan.exposure, 1);
            const double factor = target.is_sampled() ? space / target.runs : 1;
            scopes.push_back(
                {target.plan.name, {{index, factor}}, target.is_sampled(), summary.confidence});
        }
    }
    return scopes;
}

std::vector<Scope> scopes_of(const Summary& summary) {
    std::vector<Scope> scopes = target_scopes(summary);
    std::vector<const TargetSummary*> targets;
    targets.reserve(summary.targets.size());
    for (const TargetSummary& target : summary.targets) {
        targets.push_back(&target);
    }
    if (targets.size() > 1 && can_be_added(targets)) {
        Scope all{std::string(all_targets), {}, scopes.front().is_sampled, summary.confidence};
        for (const Scope& scope : scopes) {
            all.members.push_back(scope.members.front());
        }
        scopes.insert(scopes.begin(), std::move(all));
    }
    return scopes;
}

std::string_view structure_of(std::string_view target) {
    return target.substr(0, target.find(':'));
}

bool is_within(std::string_view name, std::string_view family) {
    return name.substr(0, name.find_first_of(".:")) == family;
}

} // namespace upset::report
