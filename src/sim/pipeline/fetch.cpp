// Fetches and decodes along the predicted path, from one line of the L1I a cycle.
#include "sim/isa/riscv.hpp"
#include "sim/pipeline/delays.hpp"
#include "sim/pipeline/pipeline.hpp"

namespace upset::sim {

void Pipeline::fetch() {
    PipelineState& state = state_;
    PipelineState::Fetch& front = state.fetch;
    const VirtualAddress start = start_of(front.line);
    const Sequence end =
        std::min(state.fetched + config_.width, state.renamed + front_end_entries(config_));
    const Line* code = memory_.granted_code(front.line);
    const bool was_suspect = memory_.has_suspect_lines() && memory_.is_suspect(start, 1);

    const std::uint64_t renamed_at = state.now + delay::fetch_to_rename;
    while (state.fetched < end) {
        const Sequence sequence = state.fetched;
        MicroOp& op = op_at(sequence);
        const std::uint64_t pc = front.pc;
        const std::uint64_t offset = pc - start.value;
        op.trap = TrapCause::none;
        if (code != nullptr && offset <= line_size - 4 && offset % 2 == 0) {
            std::uint32_t bits = 0;
            std::memcpy(&bits, &(*code)[offset], 4);
            op.bits = riscv::instruction_length(bits) == 4 ? bits : bits & 0xffff;
        } else if (!fetch_slowly(op)) {
            break;
        }
        // The length comes from the bits, so that the next fetch need not wait for the decoder.
        const std::uint64_t next_pc = pc + riscv::instruction_length(op.bits);
        const Operation& operation = decoder_.decoded(op.bits);
        const Demand demand = demands[static_cast<std::size_t>(operation.code)];
        op.operation = operation;
        op.demand = demand;
        op.pc = pc;
        op.next_pc = next_pc;
        op.cycle = renamed_at;
        op.float_flags = 0;
        op.stage = MicroOp::Stage::waiting;
        op.has_misread = false;
        front.pc = next_pc;
        state.fetched = sequence + 1;
        if (demand.role >= Role::branch && !predict(op, sequence)) {
            break;
        }
    }
    if (was_suspect) {
        suspect_all();
    }
    if (front.resumes_at <= state.now && !front.first_half &&
        line_of(VirtualAddress(front.pc)) != front.line) {
        request_line(front.pc);
    }
}

/// Fails if the rest of the instruction is not at hand yet. Otherwise it sets the bits or the trap.
bool Pipeline::fetch_slowly(MicroOp& op) {
    PipelineState::Fetch& front = state_.fetch;
    std::uint32_t bits = front.first_half.value_or(0);
    for (unsigned done = front.first_half ? 2 : 0;
         done == 0 || done < riscv::instruction_length(bits); done += 2) {
        const VirtualAddress address(front.pc + done);
        if (line_of(address) != front.line) {
            if (done != 0) {
                front.first_half = bits;
                request_line(address.value);
            }
            return false;
        }
        std::uint64_t half = 0;
        if (address.value % 2 != 0 || !memory_.load<Access::fetch>(address, 2, half)) {
            op.trap = TrapCause::fetch_fault;
            op.address = address.value;
            op.result = std::exchange(bits, 0);
            break;
        }
        bits |= done == 0 ? half : half << 16;
    }
    // With a stuck tag the line misses again, and what it gives can differ each time.
    state_.misses.answer(Level::l1i, start_of(front.line), state_.now, memory_);
    if (memory_.has_suspect_lines() && memory_.is_suspect(start_of(front.line), 1)) {
        suspect_all();
    }
    front.first_half.reset();
    op.bits = bits;
    return true;
}

/// A line that may not be fetched costs no time; its first instruction will be a trap.
void Pipeline::request_line(std::uint64_t address) {
    PipelineState::Fetch& front = state_.fetch;
    std::uint64_t ignored = 0;
    front.line = line_of(VirtualAddress(address));
    if (memory_.load<Access::fetch>(VirtualAddress(address), 1, ignored)) {
        front.resumes_at =
            state_.misses.answer(Level::l1i, VirtualAddress(address), state_.now, memory_);
    }
}

/// Returns whether the next instruction can follow in this cycle.
inline bool Pipeline::predict(MicroOp& op, Sequence sequence) {
    PipelineState::Fetch& front = state_.fetch;
    if (op.trap != TrapCause::none) {
        front.resumes_at = no_cycle;
        return false;
    }
    if (!op.is_control()) {
        return true;
    }
    SpeculativePredictor::Guess& guess = guess_at(sequence);
    state_.predictor.predict(op.operation, op.pc, guess);
    front.pc = guess.next_pc;
    if (guess.is_late) {
        front.resumes_at = state_.now + delay::late_target;
    }
    return guess.next_pc == op.next_pc && !guess.is_late;
}

/// Whether an instruction after the oldest, or the half that waits, may have some of these bytes.
bool Pipeline::has_fetched_from(VirtualAddress start, unsigned size) {
    const auto is_hit = [&](std::uint64_t pc) { return start.value + size - 1 - pc < size + 3; };
    for (Sequence sequence = state_.oldest + 1; sequence < state_.fetched; ++sequence) {
        if (is_hit(op_at(sequence).pc)) {
            return true;
        }
    }
    return is_hit(state_.fetch.pc);
}

} // namespace upset::sim
