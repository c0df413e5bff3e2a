// For each cell whose value is still to come, the instructions that wait for it.
#pragma once

#include "sim/pipeline/slot_sets.hpp"

#include <utility>
#include <vector>

namespace upset::sim {

/// The lists run through the instructions themselves, youngest first.
class WaitLists {
public:
    explicit WaitLists(std::size_t cells) : first_waiters_(cells, has_value) {}

    void expect(PipelineCell cell) { first_waiters_[index_of(cell)] = nobody; }

    /// Enters the instruction in `slot` under each source that lacks its value.
    void enter(MicroOp& op, std::size_t slot) {
        std::uint16_t* const first_waiters = first_waiters_.data();
        const auto enter_under = [&](unsigned source) {
            // Without a branch, which the host could not predict.
            std::uint16_t& first = first_waiters[index_of(op.sources[source])];
            const unsigned waits = first != has_value ? 1 : 0;
            op.next_waiters[source] = first;
            first = ((slot * MicroOp::source_count) + source) | (waits - 1);
            return waits << source;
        };
        unsigned awaited = enter_under(0);
        awaited |= enter_under(1);
        if ((index_of(op.sources[2]) | index_of(op.sources[3])) != 0) {
            awaited |= enter_under(2);
            awaited |= enter_under(3);
        }
        op.awaited = awaited;
    }

    /// Takes out the youngest instruction that was entered.
    void leave(const MicroOp& op) {
        for (std::size_t source = MicroOp::source_count; op.awaited != 0 && source-- > 0;) {
            if ((op.awaited >> source & 1) != 0) {
                first_waiters_[index_of(op.sources[source])] = op.next_waiters[source];
            }
        }
    }

    /// Adds the instructions that now have all their sources to `ready`.
    void deliver(PipelineCell cell, MicroOp* ring, SlotSet ready) {
        unsigned waiter = std::exchange(first_waiters_[index_of(cell)], has_value);
        while (waiter < nobody) {
            const std::size_t slot = waiter / MicroOp::source_count;
            const std::size_t source = waiter % MicroOp::source_count;
            MicroOp& op = ring[slot];
            op.awaited &= ~(1U << source);
            ready.add_if(op.awaited == 0, slot);
            waiter = op.next_waiters[source];
        }
    }

private:
    static constexpr std::uint16_t has_value = 0xffff;
    static constexpr std::uint16_t nobody = 0xfffe;

    std::vector<std::uint16_t> first_waiters_;
};

} // namespace upset::sim
