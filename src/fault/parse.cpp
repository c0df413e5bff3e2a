#include "common/error.hpp"
#include "common/numbers.hpp"
#include "common/text.hpp"
#include "fault/episodes.hpp"
#include "fault/syntax.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

namespace upset::fault {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;
constexpr std::string_view example = "target=reg:s1,kind=flip,mask=0x10,at=insn:1000";

/// The trimmed text on each side of the separator at `position`.
std::pair<std::string_view, std::string_view> cut(std::string_view text, std::size_t position) {
    if (position == nowhere) {
        return {trim(text), {}};
    }
    return {trim(text.substr(0, position)), trim(text.substr(position + 1))};
}

/// Spaces and commas separate faults and their fields, so no name may hold one.
bool is_name(std::string_view text) {
    return !text.empty() && text.find_first_of(white_space) == nowhere && text.find(',') == nowhere;
}

Trigger parse_visit(std::string_view text) {
    const std::size_t mark = text.rfind('#');
    const auto [location, visit] = cut(text, mark);
    if (!is_name(location)) {
        throw InputError("the trigger pc: needs a symbol or an address, not " +
                         in_quotes(location) + "; write it like pc:main#1");
    }
    Trigger trigger{Clock::visit, 1, std::string(location)};
    if (visit == "*") {
        trigger.count = Trigger::each_visit;
    } else if (mark != nowhere) {
        trigger.count = parse_integer(visit, "the visit after #");
        if (trigger.count == 0) {
            throw InputError("visits count from 1, so #0 never comes; write #1, or #* for each");
        }
    }
    return trigger;
}

class Fields {
public:
    explicit Fields(std::string_view text) {
        for (const std::string_view field : split(text, ',')) {
            if (field.empty()) {
                continue;
            }
            const auto [key, value] = cut(field, field.find('='));
            const std::size_t index = index_of(lower_case(key));
            if (index == keys.size()) {
                throw InputError(in_quotes(field) + " is no field of a fault; use target=, kind=, "
                                                    "mask=, at=, for=, period= or cpu=");
            }
            if (values_[index]) {
                throw InputError("a fault has " + std::string(key) +
                                 "= twice; give it once, and put a space between two faults");
            }
            values_[index] = value;
        }
    }

    [[nodiscard]] std::optional<std::string_view> find(std::string_view key) const {
        return values_.at(index_of(key));
    }

    [[nodiscard]] std::string_view require(std::string_view key) const {
        if (const auto value = find(key)) {
            return *value;
        }
        throw InputError("a fault lacks " + std::string(key) + "=; write it like " +
                         std::string(example));
    }

private:
    static constexpr std::array<std::string_view, 7> keys{"target", "kind",   "mask", "at",
                                                          "for",    "period", "cpu"};

    static std::size_t index_of(std::string_view key) {
        return static_cast<std::size_t>(std::find(keys.begin(), keys.end(), key) - keys.begin());
    }

    std::array<std::optional<std::string_view>, keys.size()> values_;
};

} // namespace

Site parse_site(std::string_view text) {
    const std::size_t colon = text.find(':');
    const auto [structure, position] = cut(text, colon);
    if (!is_name(structure) || (colon != nowhere && !is_name(position))) {
        throw InputError(in_quotes(text) +
                         " is not a site; write it like reg:s1, pc, l1d:12.1+40 or mem:0x1f00");
    }
    return {std::string(structure), std::string(position)};
}

Kind parse_kind(std::string_view text) {
    const std::string name = lower_case(trim(text));
    for (const Kind kind : {Kind::flip, Kind::stuck0, Kind::stuck1}) {
        if (name == to_string(kind)) {
            return kind;
        }
    }
    throw InputError("unknown kind of fault " + in_quotes(text) + "; use flip, stuck0 or stuck1");
}

Trigger parse_trigger(std::string_view text) {
    const auto [head, value] = cut(text, text.find(':'));
    const std::string clock = lower_case(head);
    if (clock == "insn") {
        return {Clock::instruction, parse_integer(value, "the trigger insn"), {}};
    }
    if (clock == "cycle") {
        return {Clock::cycle, parse_integer(value, "the trigger cycle"), {}};
    }
    if (clock == "time") {
        return {Clock::time, parse_nanoseconds(value, "the trigger time"), {}};
    }
    if (clock == "pc") {
        return parse_visit(value);
    }
    throw InputError(in_quotes(text) +
                     " is not a trigger; write insn:N, cycle:N, time:10ms or pc:SYMBOL#K");
}

std::uint64_t parse_span(std::string_view text, Clock clock, std::string_view what) {
    const std::string word = lower_case(trim(text));
    if (word == "permanent") {
        return Duration::permanent;
    }
    return clock == Clock::time && word != "0" ? parse_nanoseconds(text, what)
                                               : parse_integer(text, what);
}

Fault parse_fault(std::string_view text) {
    const Fields fields(text);
    Fault fault;
    fault.site = parse_site(fields.require("target"));
    fault.effect.kind = parse_kind(fields.find("kind").value_or("flip"));
    fault.effect.mask = parse_integer(fields.require("mask"), "mask");
    if (fault.effect.mask == 0) {
        throw InputError("mask=0 changes nothing; set at least one bit, as in mask=0x1");
    }
    fault.trigger = parse_trigger(fields.require("at"));
    fault.duration.span = default_span(fault.effect.kind);
    if (const auto span = fields.find("for")) {
        fault.duration.span = parse_span(*span, fault.trigger.clock, "for");
    }
    if (const auto period = fields.find("period")) {
        fault.duration.period = parse_span(*period, fault.trigger.clock, "period");
    }
    check_duration(fault.duration);
    if (const auto cpu = fields.find("cpu")) {
        const std::uint64_t number = parse_integer(*cpu, "cpu");
        if (number > std::numeric_limits<unsigned>::max()) {
            throw InputError("there is no cpu " + std::to_string(number) + "; they count from 0");
        }
        fault.cpu = static_cast<unsigned>(number);
    }
    return fault;
}

std::vector<Fault> parse_faults(std::string_view text) {
    // A space beside punctuation is within a fault, as in `target = reg:s1, kind = flip`.
    const auto binds = [](char letter) { return letter == ',' || letter == '=' || letter == ':'; };
    std::vector<Fault> faults;
    text = trim(text);
    std::size_t start = 0;
    for (std::size_t gap = text.find_first_of(white_space); gap != nowhere;) {
        const std::size_t next = text.find_first_not_of(white_space, gap);
        if (!binds(text[gap - 1]) && !binds(text[next])) {
            faults.push_back(parse_fault(text.substr(start, gap - start)));
            start = next;
        }
        gap = text.find_first_of(white_space, next);
    }
    if (!text.empty()) {
        faults.push_back(parse_fault(text.substr(start)));
    }
    return faults;
}

} // namespace upset::fault
