#include "backend/embedded/firmware.hpp"

#include "common/numbers.hpp"
#include "common/text.hpp"
#include "fault/syntax.hpp"

#include <algorithm>
#include <fmt/core.h>

namespace upset::embedded {
namespace {

using sim::board::Config;

constexpr std::string_view board_prefix = "board.";
constexpr std::uint64_t largest_variable = 1 << 20;

void add_end(const std::string& text, const program::Program& program, sim::board::Until& until) {
    const auto require_first = [&](bool is_first, std::string_view kind) {
        if (!is_first) {
            throw InputError(fmt::format("--until names {} twice; keep one of them", kind));
        }
    };
    if (lower_case(text).starts_with("text:")) {
        require_first(until.text.empty(), "a text");
        until.text = without_escapes(text.substr(5));
        if (until.text.empty()) {
            throw InputError("--until text: waits for nothing; put the text after the colon");
        }
        return;
    }
    const bool is_bare =
        text.find(':') == std::string::npos || text.find("::") != std::string::npos;
    const bool is_time =
        is_bare && !text.empty() && std::isdigit(text.front()) != 0 && text.ends_with('s');
    const std::string prefix = is_time ? "time:" : "pc:";
    const fault::Trigger trigger =
        fault::parse_trigger(is_bare && !text.starts_with("pc:") ? prefix + text : text);
    if (trigger.clock == fault::Clock::time) {
        require_first(until.time == sim::board::never, "a time");
        until.time = trigger.count;
    } else if (trigger.clock == fault::Clock::visit &&
               trigger.count != fault::Trigger::each_visit) {
        require_first(!until.pc, "a symbol");
        until.pc = program.locate(trigger.location);
        until.visits = trigger.count;
    } else {
        throw InputError(
            fmt::format("--until {} is no end; write SYMBOL, SYMBOL#K, text:TEXT or time:10ms",
                        in_quotes(text)));
    }
}

} // namespace

std::shared_ptr<sim::board::Setup> set_up_board(const MachineChoice& machine,
                                                const campaign::Workload& workload,
                                                const program::Program& program) {
    Config::Figures figures;
    for (const auto& [key, value] : machine.settings) {
        if (key.starts_with(board_prefix)) {
            figures.emplace_back(key.substr(board_prefix.size()), value);
        } else if (key == "mem.size" && machine.firmware) {
            figures.insert(figures.end(),
                           {{"ram.main.start", "0x80000000"}, {"ram.main.size", value}});
        }
    }
    if (!machine.firmware) {
        if (!figures.empty()) {
            throw InputError("board." + figures.front().first + " is a board's; add --board virt");
        }
        return nullptr;
    }
    auto setup = std::make_shared<sim::board::Setup>(Config::make(figures), program);
    setup->reads_stdin = workload.stdin_file.has_value();
    for (const std::string& end : machine.firmware->until) {
        add_end(end, program, setup->until);
    }
    for (const std::string& name : machine.firmware->output_variables) {
        const program::Symbol& symbol = program.variable(name);
        const auto holds = [&](const auto& region) {
            return region.holds(symbol.address, symbol.size);
        };
        if (symbol.size > largest_variable || std::ranges::none_of(setup->config.regions, holds)) {
            throw InputError(
                fmt::format("{} cannot be output; name a variable of up to 1 MiB in the "
                            "board's memory",
                            in_quotes(name)));
        }
        setup->variables.push_back({name, symbol.address, symbol.size});
    }
    return setup;
}

std::vector<std::pair<std::string, std::string>> core_settings(const MachineChoice& machine) {
    auto settings = machine.settings;
    std::erase_if(settings, [&](const auto& setting) {
        return setting.first.starts_with(board_prefix) ||
               (machine.firmware && setting.first == "mem.size");
    });
    return settings;
}

} // namespace upset::embedded
