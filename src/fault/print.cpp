#include "fault/syntax.hpp"

#include <array>
#include <charconv>

namespace upset::fault {
namespace {

// Every run's faults are printed, so these append to one string.

void append_number(std::string& text, std::uint64_t value, int base = 10) {
    std::array<char, 20> digits{};
    const char* const end =
        std::to_chars(digits.data(), digits.data() + digits.size(), value, base).ptr;
    text.append(digits.data(), static_cast<std::size_t>(end - digits.data()));
}

void append_count(std::string& text, std::uint64_t count, Clock clock) {
    if (clock != Clock::time) {
        append_number(text, count);
        return;
    }
    constexpr std::array<std::string_view, 4> units{"ns", "us", "ms", "s"};
    std::size_t unit = 0;
    for (; count != 0 && count % 1000 == 0 && unit + 1 < units.size(); ++unit) {
        count /= 1000;
    }
    append_number(text, count);
    text += units[unit];
}

void append(std::string& text, const Site& site) {
    text += site.structure;
    if (!site.position.empty()) {
        text += ':';
        text += site.position;
    }
}

void append(std::string& text, const Trigger& trigger) {
    switch (trigger.clock) {
    case Clock::instruction: text += "insn:"; break;
    case Clock::cycle: text += "cycle:"; break;
    case Clock::time: text += "time:"; break;
    case Clock::visit: text += "pc:" + trigger.location + '#'; break;
    }
    if (trigger.clock == Clock::visit && trigger.count == Trigger::each_visit) {
        text += '*';
    } else {
        append_count(text, trigger.count, trigger.clock);
    }
}

void append(std::string& text, const Fault& fault) {
    text += "target=";
    append(text, fault.site);
    text += ",kind=";
    text += to_string(fault.effect.kind);
    text += ",mask=0x";
    append_number(text, fault.effect.mask, 16);
    text += ",at=";
    append(text, fault.trigger);
    if (fault.duration.span != default_span(fault.effect.kind)) {
        text += ",for=" + span_to_string(fault.duration.span, fault.trigger.clock);
    }
    if (fault.duration.period != 0) {
        text += ",period=" + span_to_string(fault.duration.period, fault.trigger.clock);
    }
    if (fault.cpu != 0) {
        text += ",cpu=";
        append_number(text, fault.cpu);
    }
}

template <class Part>
std::string print(const Part& part) {
    std::string text;
    append(text, part);
    return text;
}

} // namespace

std::string to_string(const Site& site) {
    return print(site);
}

std::string to_string(Kind kind) {
    switch (kind) {
    case Kind::stuck0: return "stuck0";
    case Kind::stuck1: return "stuck1";
    default: return "flip";
    }
}

std::string to_string(const Trigger& trigger) {
    return print(trigger);
}

std::string to_string(const Fault& fault) {
    return print(fault);
}

std::string to_string(const std::vector<Fault>& faults) {
    constexpr std::size_t usual_length = 80;
    std::string text;
    text.reserve(faults.size() * usual_length);
    for (const Fault& fault : faults) {
        if (!text.empty()) {
            text += ' ';
        }
        append(text, fault);
    }
    return text;
}

std::string span_to_string(std::uint64_t span, Clock clock) {
    if (span == Duration::permanent) {
        return "permanent";
    }
    std::string text;
    append_count(text, span, clock);
    return text;
}

} // namespace upset::fault
