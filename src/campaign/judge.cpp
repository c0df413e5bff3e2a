#include "campaign/judge.hpp"

#include <algorithm>

namespace upset::campaign {

Judge::Judge(const GoldenRun& golden, OutputRules rules)
    : golden_(&golden), rules_(std::move(rules)), comparison_(rules_) {
    rules_.check_names(golden.result.outputs);
    if (rules_.score) {
        scorer_ = std::make_unique<Scorer>(rules_, golden.result.outputs);
    }
}

Outcome Judge::outcome_of(const std::vector<Output>& outputs) const {
    const auto counted = [this](const std::vector<Output>& all) {
        std::vector<const Output*> some;
        for (const Output& output : all) {
            if (rules_.counts(output.name)) {
                some.push_back(&output);
            }
        }
        return some;
    };
    const auto is_accepted = [this](const Output* golden, const Output* given) {
        return golden->name == given->name && (golden->bytes == given->bytes ||
                                               comparison_.accepts(*golden->bytes, *given->bytes));
    };
    const std::vector<const Output*> given = counted(outputs);
    if (std::ranges::equal(counted(golden_->result.outputs), given, is_accepted)) {
        return Outcome::masked;
    }
    const auto is_empty = [](const Output* output) { return output->bytes->empty(); };
    return std::ranges::all_of(given, is_empty) ? Outcome::no_output : Outcome::sdc;
}

std::optional<Quality> Judge::quality_of(const std::vector<Output>& outputs,
                                         std::uint64_t digest) const {
    return scorer_ ? std::optional(scorer_->judge(outputs, digest)) : std::nullopt;
}

std::optional<bool> Judge::is_wrong_so_far(const std::vector<Output>& outputs) const {
    const std::vector<Output>& expected = golden_->result.outputs;
    bool is_certain = !outputs.empty();
    for (const Output& given : outputs) {
        const auto golden = std::ranges::find(expected, given.name, &Output::name);
        if (!rules_.counts(given.name) ||
            (golden != expected.end() && comparison_.accepts_start(*golden->bytes, *given.bytes))) {
            continue;
        }
        if (golden_->only_appends || given.name == "<stdout>" || given.name == "<stderr>") {
            return true;
        }
        is_certain = false;
    }
    return is_certain ? std::optional(false) : std::nullopt;
}

} // namespace upset::campaign
