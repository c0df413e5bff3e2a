// Loads run ahead of stores whose addresses are unknown, and take their data from those that are
// known. A store that finds such a load at its own address has it squashed.
#include "sim/exec/effects.hpp"
#include "sim/isa/values.hpp"
#include "sim/pipeline/delays.hpp"
#include "sim/pipeline/pipeline.hpp"

namespace upset::sim {
namespace {

using Stage = MicroOp::Stage;

/// As in gem5, accesses within the same 16 bytes count as conflicting.
constexpr std::uint64_t conflict_size = 16;

/// Ranges may wrap around.
constexpr bool overlap(std::uint64_t a, std::uint64_t a_size, std::uint64_t b,
                       std::uint64_t b_size) {
    return a + a_size - 1 - b < a_size + b_size - 1;
}

constexpr bool conflict(std::uint64_t a, unsigned a_size, std::uint64_t b, unsigned b_size) {
    const std::uint64_t before = a % conflict_size;
    return overlap(a - before, (before + a_size + conflict_size - 1) & ~(conflict_size - 1), b,
                   b_size);
}

constexpr std::uint64_t bits_of_bytes(unsigned count) {
    return low_bits(8 * count);
}

} // namespace

void Pipeline::execute_load(MicroOp& op, Sequence sequence, std::uint64_t base) {
    PipelineState& state = state_;
    const unsigned width = op.operation.width;
    const VirtualAddress address(address_from(op.operation, base));
    const std::uint64_t start = state.now + delay::issue_to_cache;
    op.address = address.value;
    if (op.barrier >= state.oldest) {
        block(sequence);
        return;
    }
    if (!try_forwarding(op, sequence)) {
        if (const std::uint64_t unblocked = state.misses.unblocked_at(Level::l1d);
            unblocked > start) {
            schedule(op, sequence, Stage::retrying, unblocked);
            return;
        }
        const bool was_suspect = memory_.has_suspect_lines() && memory_.is_suspect(address, width);
        std::uint64_t bytes = 0;
        if (memory_.load<Access::load>(address, width, bytes)) {
            op.result = loaded_value(op.operation, bytes);
            schedule(op, sequence, Stage::executing,
                     state.misses.answer(Level::l1d, address, start, memory_));
        } else {
            op.trap = TrapCause::load_fault;
            schedule(op, sequence, Stage::executing, start);
        }
        if (was_suspect || (memory_.has_suspect_lines() && memory_.is_suspect(address, width))) {
            suspect(sequence);
        }
    }
    if (op.stage == Stage::executing) {
        state.loads[op.load_entry].width = width;
        state.cells.write(numbers_.load_address(op.load_entry), address.value);
    }
}

/// Fails if no store in flight has any of the load's bytes. If the last one lacks some, the load
/// waits until that has retired.
inline bool Pipeline::try_forwarding(MicroOp& op, Sequence sequence) {
    PipelineState& state = state_;
    const unsigned width = op.operation.width;
    bool has_found = false;
    // The store is the first to retire with its wrong bits, and the load's value is checked too.
    bool ignored = false;
    state.stores.for_each_older(op.store_entry, sequence, state.oldest, [&](unsigned entry) {
        const std::uint64_t stored = state.cells.read(numbers_.store_address(entry), ignored);
        const unsigned stored_width = state.stores[entry].width;
        if (!overlap(op.address, width, stored, stored_width)) {
            return true;
        }
        has_found = true;
        const std::uint64_t offset = op.address - stored;
        // A held value is what the program sees, whatever it has stored.
        if (offset >= stored_width || offset + width > stored_width || memory_.holds_values()) {
            block(sequence);
            return false;
        }
        const std::uint64_t bits = bits_of_bytes(width) << (8 * offset);
        const std::uint64_t data = state.cells.read(numbers_.store_data(entry), ignored, bits);
        op.result = loaded_value(op.operation, (data & bits) >> (8 * offset));
        if (!memory_.may_load(VirtualAddress(op.address), width)) {
            op.trap = TrapCause::load_fault;
        }
        if (memory_.has_suspect_lines() && memory_.is_suspect(VirtualAddress(op.address), width)) {
            suspect(sequence);
        }
        schedule(op, sequence, Stage::executing, state.now + delay::forwarded_load);
        return false;
    });
    return has_found;
}

void Pipeline::execute_store(MicroOp& op, Sequence sequence, std::uint64_t base,
                             std::uint64_t data) {
    PipelineState& state = state_;
    const unsigned width = op.operation.width;
    const std::uint64_t address = address_from(op.operation, base);
    state.stores[op.store_entry].width = width;
    state.cells.write(numbers_.store_address(op.store_entry), address);
    state.cells.write(numbers_.store_data(op.store_entry), data);
    op.stage = Stage::executing;
    op.cycle = 0;
    state.quick[state.quick_count++] = sequence;

    bool ignored = false;
    state.loads.for_each_younger(op.load_entry, sequence, [&](unsigned entry) {
        const AccessQueue::Entry& load = state.loads[entry];
        if (!conflict(address, width, state.cells.read(numbers_.load_address(entry), ignored),
                      load.width)) {
            return true;
        }
        state.store_sets.join(op.pc, op_at(load.sequence).pc);
        request_squash({state.now + delay::issue_to_squash, load.sequence, false});
        return false;
    });
}

} // namespace upset::sim
