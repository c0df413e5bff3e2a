#include "backend/gem5/log.hpp"

#include "common/text.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <ranges>

namespace upset::gem5 {
namespace {

enum Signal : std::uint8_t {
    illegal = 4,
    trap = 5,
    bus = 7,
    arithmetic = 8,
    killed = 9,
    segmentation = 11,
    bad_call = 31,
};

struct Rule {
    std::string_view file;
    std::string_view text;
    Signal signal;
};

/// The first that fits. A message starts with the source file that prints it.
constexpr auto rules = std::to_array<Rule>({
    {"sim/faults.cc", "Alignment", bus},
    {"sim/faults.cc", "Divide-Error", arithmetic},
    {"sim/faults.cc", "Breakpoint", trap},
    {"sim/faults.cc", "Invalid-Opcode", illegal},
    {"sim/faults.cc", "Undefined", illegal},
    {"sim/faults.cc", "Unimpfault", illegal},
    {"sim/faults.cc", "", segmentation},
    {"arch/riscv/faults.cc", "Fault Address", bus},
    {"arch/riscv/faults.cc", " at pc ", illegal},
    {"arch/x86/faults.cc", "unmapped address", segmentation},
    {"arch/x86/faults.cc", "invalid instruction", illegal},
    {"arch/", "Attempted to execute", illegal},
    {"sim/syscall_desc.hh", "out of range", bad_call},
    {"sim/syscall_emul.cc", ") unimplemented", bad_call},
    {"mem/port_proxy.hh", "...) failed", segmentation},
    {"sim/mem_state.cc", "Maximum stack size", segmentation},
    {"sim/mem_pool.cc", "Out of memory", killed},
    {"mem/xbar.cc", "Unable to find destination", bus},
    {"", "Kernel panic in simulated", killed},
    {"", "Kernel oops in", killed},
});

bool has(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

} // namespace

std::string complaint_in(std::string_view log) {
    const std::vector<std::string_view> lines = split(trim(log), '\n');
    for (const std::string_view line : std::views::reverse(lines)) {
        if (has(line, "panic: ") || has(line, "fatal: ") || has(line, ": Assertion ")) {
            return std::string(line);
        }
    }
    return lines.back().empty() ? "it says nothing" : std::string(lines.back());
}

std::optional<int> guest_signal_in(std::string_view log) {
    const std::string complaint = complaint_in(log);
    if (has(complaint, "assert(") || !(has(complaint, "panic: ") || has(complaint, "fatal: "))) {
        return std::nullopt;
    }
    const auto* rule = std::ranges::find_if(rules, [&](const Rule& candidate) {
        return has(complaint, candidate.file) && has(complaint, candidate.text);
    });
    return rule == rules.end() ? std::nullopt : std::optional<int>(rule->signal);
}

std::optional<std::string> unconfined_act_in(std::string_view log) {
    constexpr std::string_view mark = "upset cannot confine the program: ";
    const std::size_t start = log.find(mark);
    if (start == std::string_view::npos) {
        return std::nullopt;
    }
    return std::string(split(log.substr(start + mark.size()), '\n').front());
}

} // namespace upset::gem5
