#include "campaign/fault_model.hpp"

#include "common/error.hpp"
#include "common/numbers.hpp"
#include "common/text.hpp"
#include "fault/syntax.hpp"

#include <cmath>

namespace upset::campaign {
namespace {

std::optional<fault::Trigger> parse_window_end(std::string_view text) {
    if (trim(text).empty()) {
        return std::nullopt;
    }
    fault::Trigger trigger = fault::parse_trigger(text);
    if (trigger.clock == fault::Clock::visit && trigger.count == fault::Trigger::each_visit) {
        throw InputError("a window cannot start or end at each visit; name one, as in #1");
    }
    return trigger;
}

} // namespace

std::vector<fault::Kind> FaultModel::possible_kinds() const {
    std::vector<fault::Kind> possible;
    for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
        if (kinds.at(kind) > 0) {
            possible.push_back(static_cast<fault::Kind>(kind));
        }
    }
    return possible;
}

bool FaultModel::has_one_fault() const {
    return pairs.empty() && !probability && faults_per_run == 1 && bytes == 1;
}

bool FaultModel::is_single_upset() const {
    return has_one_fault() && !at && !mask && bits == 1 &&
           possible_kinds() == std::vector{fault::Kind::flip} &&
           duration_of(fault::Kind::flip) == fault::Duration{};
}

Window parse_window(std::string_view text) {
    const std::size_t dots = text.find("..");
    if (dots != std::string_view::npos) {
        return TriggerWindow{parse_window_end(text.substr(0, dots)),
                             parse_window_end(text.substr(dots + 2))};
    }
    const bool looks_like_trigger = text.find(':') != text.find("::");
    if (trim(text).empty() || looks_like_trigger) {
        throw InputError(in_quotes(text) + " is not a window; give a function's name, or two "
                                           "triggers as in insn:1000..insn:2000");
    }
    return FunctionWindow{std::string(trim(text))};
}

std::string to_string(const Window& window) {
    if (const auto* function = std::get_if<FunctionWindow>(&window)) {
        return function->name;
    }
    const auto& [from, to] = std::get<TriggerWindow>(window);
    if (!from && !to) {
        return {};
    }
    return (from ? fault::to_string(*from) : "") + ".." + (to ? fault::to_string(*to) : "");
}

fault::KindWeights parse_kinds(std::string_view text) {
    if (lower_case(trim(text)) == "random") {
        return {1, 1, 1};
    }
    fault::KindWeights weights{};
    for (const std::string_view part : split(text, ',')) {
        const std::size_t equals = part.find('=');
        const auto kind = static_cast<std::size_t>(fault::parse_kind(part.substr(0, equals)));
        weights.at(kind) +=
            equals == std::string_view::npos ? 1 : parse_real(part.substr(equals + 1), "a weight");
    }
    if (!std::isnormal(weights[0] + weights[1] + weights[2])) {
        throw InputError("the weights of " + in_quotes(text) +
                         " leave no kind to draw; write them like flip=0.9,stuck0=0.1");
    }
    return weights;
}

} // namespace upset::campaign
