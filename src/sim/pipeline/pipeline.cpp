#include "sim/pipeline/pipeline.hpp"

#include "sim/pipeline/delays.hpp"

namespace upset::sim {
namespace {

/// One slot more is for the instruction that fetch is building.
std::size_t slots_for(const PipelineConfig& config) {
    return std::max<std::size_t>(
        64, std::bit_ceil(config.reorder_entries + front_end_entries(config) + 1));
}

} // namespace

PipelineState::PipelineState(const PipelineConfig& config, const MemoryConfig& memory,
                             const PredictorConfig& prediction)
    : ring(slots_for(config)), guesses(ring.size()), cells(index_of(CellNumbers(config).end)),
      map(config), wait_lists(index_of(CellNumbers(config).end)), sets(ring.size()), units(config),
      loads(config.load_entries), stores(config.store_entries),
      store_sets(config.store_set_entries), misses(memory, config), predictor(prediction) {}

Pipeline::Pipeline(const PipelineConfig& config, const MemoryConfig& memory,
                   const PredictorConfig& prediction, Context& context, Interpreter& decoder)
    : config_(config), numbers_(config), context_(context), memory_(*context.memory),
      decoder_(decoder), state_(config, memory, prediction), slot_mask_(state_.ring.size() - 1) {}

Trap Pipeline::run(std::uint64_t instructions, std::uint64_t cycle) {
    Trap trap;
    has_misused_ = false;
    while (commit(instructions, trap)) {
        finish_cycle();
        if (state_.now >= cycle) {
            break;
        }
    }
    export_registers();
    return trap;
}

/// Later stages go first, so that each sees what the one before left in an earlier cycle.
inline void Pipeline::finish_cycle() {
    PipelineState& state = state_;
    is_speculating_ = true;
    complete();
    if (state.dispatched != state.renamed) {
        dispatch();
    }
    issue();
    if (state.renamed != state.fetched) {
        rename();
    }
    if (state.now >= state.fetch.resumes_at) {
        fetch();
    }
    if (state.now == state.squash.cycle) {
        carry_out_squash();
    }
    is_speculating_ = false;
    ++state.now;
    state.commits_in_cycle = 0;
}

void Pipeline::export_registers() {
    for (Register index = 1; index < register_count; ++index) {
        context_.cpu.registers[index] = state_.cells.peek(state_.map.committed[index]);
    }
}

void Pipeline::interrupt() {
    flush(delay::trap_to_fetch);
}

void Pipeline::resume(RegisterSet written) {
    flush(delay::squash_to_fetch);
    for (Register index = 1; index < register_count; ++index) {
        const PipelineCell cell = state_.map.committed[index];
        const std::uint64_t value = context_.cpu.registers[index];
        if ((written >> index & 1) != 0 || value != state_.cells.peek(cell)) {
            state_.cells.write(cell, value);
        }
    }
    export_registers();
}

void Pipeline::read_registers(RegisterSet registers) {
    bool has_misread = false;
    for (; registers != 0; registers &= registers - 1) {
        state_.cells.read(state_.map.committed.at(std::countr_zero(registers)), has_misread);
    }
    if (has_misread && on_misuse_) {
        on_misuse_();
    }
}

void Pipeline::restore(const PipelineState& state) {
    state_ = state;
    state_.cells.set_observer(observer_);
}

void Pipeline::set_observer(CellObserver* observer) {
    observer_ = observer;
    state_.cells.set_observer(observer);
}

} // namespace upset::sim
