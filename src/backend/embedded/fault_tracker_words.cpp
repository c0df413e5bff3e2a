// Follows faults in registers and in the pipeline's cells, of which there is only one copy.
#include "backend/embedded/fault_tracker.hpp"
#include "sim/pipeline/pipeline.hpp"

namespace upset::embedded {

void FaultTracker::Word::add(Id id, const Followed& fault) {
    faults.push_back(id);
    if (fault.kind == fault::Kind::flip) {
        has_flips = true;
    } else {
        (fault.kind == fault::Kind::stuck0 ? stuck_at_0 : stuck_at_1) |= fault.mask;
    }
}

/// An unused cell is written before anything reads it.
void FaultTracker::follow_in_word(std::size_t index, Id id) {
    Followed& fault = faults_[id];
    const sim::Pipeline* pipeline = machine_.pipeline();
    if (fault.kind == fault::Kind::flip && pipeline != nullptr &&
        pipeline->use_of(static_cast<sim::PipelineCell>(index)) == sim::CellUse::unused) {
        return;
    }
    fault.word = index;
    fault.levels = 1;
    words_.resize(std::max(words_.size(), index + 1));
    words_[index].add(id, fault);
    watch_word(index, true);
}

void FaultTracker::release_word(const Followed& fault, Branch& branch) const {
    const auto release = [&](auto place) {
        if (fault.kind == fault::Kind::flip) {
            branch.flips.push_back({place, fault.mask});
        } else {
            branch.pending.push_back({{place,
                                       {fault.kind, fault.mask},
                                       fault::Clock::instruction,
                                       0,
                                       0,
                                       {fault::Duration::permanent, 0}}});
        }
    };
    if (machine_.pipeline() != nullptr) {
        release(static_cast<sim::PipelineCell>(fault.word.value()));
    } else {
        release(static_cast<sim::Register>(fault.word.value()));
    }
}

void FaultTracker::watch_word(std::size_t index, bool on) {
    if (sim::Pipeline* pipeline = machine_.pipeline()) {
        pipeline->cells().watch(static_cast<sim::PipelineCell>(index), on);
    } else {
        machine_.watched_registers() &= ~(sim::RegisterSet{1} << index);
        machine_.watched_registers() |= on ? sim::RegisterSet{1} << index : 0;
    }
}

/// A stuck bit matters from the first read of a value that has it the other way.
void FaultTracker::use_word(std::size_t index, std::uint64_t value, std::uint64_t read_bits,
                            bool is_replaced) {
    Word& word = words_[index];
    if (!word.has_flips &&
        (((value & word.stuck_at_0) | (~value & word.stuck_at_1)) & read_bits) == 0) {
        return;
    }
    for (const Id id : std::exchange(word, {}).faults) {
        Followed& fault = faults_[id];
        const std::uint64_t error =
            fault::Effect{fault.kind, fault.mask}.forcing().apply(value) ^ value;
        if (fault.levels != 0 && (error & read_bits) != 0) {
            on_access_(fault.owner, true);
        }
        if (is_replaced && fault.kind == fault::Kind::flip) {
            set_levels(fault, 0);
        }
        if (fault.levels != 0) {
            word.add(id, fault);
        }
    }
    watch_word(index, !word.faults.empty());
}

void FaultTracker::used(sim::RegisterSet read, sim::RegisterSet written) {
    for (auto rest = (read | written) & machine_.watched_registers(); rest != 0; rest &= rest - 1) {
        const int index = std::countr_zero(rest);
        use_word(index, machine_.cpu().registers[index], 0 - (read >> index & 1),
                 (written >> index & 1) != 0);
    }
}

void FaultTracker::read(sim::PipelineCell cell, std::uint64_t bits) {
    use_word(index_of(cell), machine_.pipeline()->cells().peek(cell), bits, false);
}

void FaultTracker::replaced(sim::PipelineCell cell) {
    use_word(index_of(cell), 0, 0, true);
}

} // namespace upset::embedded
