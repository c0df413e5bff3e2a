#include "sim/exec/jit/trace.hpp"

#include "sim/exec/jit/shortcuts.hpp"
#include "sim/isa/riscv.hpp"

#include <numeric>

namespace upset::sim::jit {
namespace {

constexpr std::size_t longest_trace = 256;

bool is_jump(const Operation& operation) {
    return operation.code == Opcode::jump || operation.code == Opcode::jump_register;
}

bool is_call(const Operation& operation) {
    return is_jump(operation) && operation.hint() == JumpHint::call;
}

bool has_local_target(const Operation& operation) {
    return group_of(operation.code) == Group::branch ||
           (operation.code == Opcode::jump && !is_call(operation));
}

std::optional<std::uint32_t> peek_instruction(std::uint64_t pc, const MemorySystem& memory) {
    const auto parcel = [&memory](std::uint64_t address) -> std::optional<std::uint32_t> {
        const Line* line = memory.peek_code(line_of(VirtualAddress(address)));
        if (line == nullptr) {
            return std::nullopt;
        }
        std::uint16_t bits = 0;
        std::memcpy(&bits, &(*line)[address % line_size], sizeof bits);
        return bits;
    };
    const auto low = parcel(pc);
    if (!low || riscv::instruction_length(*low) == 2) {
        return low;
    }
    const auto high = parcel(pc + 2);
    return high ? std::optional(*high << 16 | *low) : std::nullopt;
}

std::vector<Step> scan(std::uint64_t pc, const Context& context, Interpreter& decoder) {
    std::vector<Step> steps;
    const auto is_branched_to = [&](std::uint64_t address) {
        return std::ranges::any_of(steps, [&](const Step& step) {
            return has_local_target(step.operation) && step.target_pc() == address;
        });
    };
    while (steps.size() < longest_trace && !context.is_breakpoint(pc)) {
        const auto bits = peek_instruction(pc, *context.memory);
        if (!bits) {
            break;
        }
        Step& step = steps.emplace_back();
        step.operation = decoder.decoded(*bits);
        step.pc = pc;
        pc = step.next_pc();
        if (!falls_through(step.operation) && !is_branched_to(pc)) {
            break;
        }
    }
    return steps;
}

/// Drops what follows the last jump back to the start, and says whether there is one.
bool cut_to_loop(std::vector<Step>& steps) {
    for (std::size_t end = steps.size(); end > 0; --end) {
        const Step& step = steps[end - 1];
        if (has_local_target(step.operation) && step.target_pc() == steps.front().pc) {
            steps.resize(end);
            return true;
        }
    }
    return false;
}

/// Outside a loop, a jump back leaves the trace, so that the inner loop gets a trace of its own.
void find_targets(std::vector<Step>& steps, bool is_loop) {
    for (Step& step : steps) {
        if (!has_local_target(step.operation) || (!is_loop && step.target_pc() <= step.pc)) {
            continue;
        }
        const auto target = std::ranges::lower_bound(steps, step.target_pc(), {}, &Step::pc);
        if (target != steps.end() && target->pc == step.target_pc()) {
            step.target = target - steps.begin();
            ++target->jumps_to_it;
        }
    }
}

void find_blocks(std::vector<Step>& steps) {
    std::size_t start = 0;
    for (std::size_t end = 1; end <= steps.size(); ++end) {
        const Step& last = steps[end - 1];
        if (end == steps.size() || steps[end].jumps_to_it != 0 ||
            end + steps[end].skips - start >= longest_block || is_jump(last.operation) ||
            (group_of(last.operation.code) == Group::branch && last.skips == 0) ||
            !falls_through(last.operation)) {
            steps[start].starts_block = true;
            for (; start < end; ++start) {
                steps[start].remaining = end - start;
            }
        }
    }
}

std::size_t straight_length(std::span<const Step> steps) {
    return std::ranges::find_if(steps,
                                [](const Step& step) {
                                    return has_local_target(step.operation) && !step.target &&
                                           step.skips == 0;
                                }) -
           steps.begin();
}

/// A register replaces a usual one only if its uses pay for the moves on the way in and out. Of
/// code that is no loop, only what comes before the first way out is likely to run.
RegisterMap choose_registers(std::span<const Step> steps, bool is_loop) {
    const unsigned price = is_loop ? 0 : 8;
    steps = is_loop ? steps : steps.first(straight_length(steps));
    std::vector<unsigned> weights(steps.size(), 1);
    for (std::size_t index = 0; index < steps.size(); ++index) {
        const auto target = steps[index].target;
        if (target && *target > 0 && *target <= index) {
            std::fill(&weights[*target], &weights[index] + 1, 4);
        }
    }
    std::array<unsigned, register_count + 1> uses{};
    for (std::size_t index = 0; index < steps.size(); ++index) {
        const Operation& operation = steps[index].operation;
        uses[operation.a] += weights[index];
        uses[operation.b] += weights[index];
        uses[operation.destination] += 2 * weights[index];
    }
    RegisterMap map = usual_registers();
    std::array<Register, first_float_register - 1> candidates{};
    std::iota(candidates.begin(), candidates.end(), 1);
    std::ranges::stable_sort(candidates, std::greater(), [&](Register r) { return uses[r]; });
    for (const Register candidate : candidates) {
        auto* const idlest = std::ranges::min_element(map, {}, [&](Register r) { return uses[r]; });
        if (std::ranges::find(map, candidate) == map.end() &&
            uses[candidate] > uses[*idlest] + price) {
            *idlest = candidate;
        }
    }
    return map;
}

/// Those that are read most often.
std::vector<Register> choose_floats(std::span<const Step> steps) {
    std::array<unsigned, register_count + 1> reads{};
    for (const Step& step : steps) {
        for (const Register source : {step.operation.a, step.operation.b, step.operation.c}) {
            ++reads[source];
        }
    }
    std::vector<Register> chosen;
    if (std::ranges::any_of(steps, [](const Step& step) {
            return group_of(step.operation.code) == Group::floating;
        })) {
        for (Register index = first_float_register; index < register_count; ++index) {
            if (reads[index] != 0) {
                chosen.push_back(index);
            }
        }
    }
    std::ranges::stable_sort(chosen, std::greater(), [&](Register r) { return reads[r]; });
    chosen.resize(std::min(chosen.size(), host_float_count));
    return chosen;
}

} // namespace

RegisterMap usual_registers() {
    RegisterMap map{};
    std::copy_n(riscv::busiest_registers.begin(), map.size(), map.begin());
    return map;
}

bool falls_through(const Operation& operation) {
    return is_jump(operation) ? is_call(operation) : operation.code < Opcode::system_call;
}

Trace select_trace(std::uint64_t pc, const Context& context, Interpreter& decoder,
                   bool takes_shortcuts) {
    Trace trace{scan(pc, context, decoder), usual_registers()};
    const bool is_loop = cut_to_loop(trace.steps);
    find_targets(trace.steps, is_loop);
    if (takes_shortcuts) {
        find_selections(trace.steps);
    }
    find_blocks(trace.steps);
    if (takes_shortcuts) {
        group_accesses(trace.steps);
        find_unused_upper_halves(trace.steps);
    }
    if (std::ranges::none_of(trace.steps, is_call, &Step::operation)) {
        trace.registers = choose_registers(trace.steps, is_loop);
        trace.is_loop_without_calls = is_loop;
    }
    trace.copied_floats = choose_floats(trace.steps);
    return trace;
}

} // namespace upset::sim::jit
