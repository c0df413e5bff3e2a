// The order of the loads or of the stores in flight. Their addresses and data are PipelineCells.
#pragma once

#include "sim/pipeline/micro_op.hpp"

#include <vector>

namespace upset::sim {

class AccessQueue {
public:
    struct Entry {
        Sequence sequence = 0;     ///< below the oldest in flight, once it has retired
        std::uint64_t free_at = 0; ///< a retired store keeps its entry until the cache answers
        std::uint32_t width = 0;   ///< 0 until its address is known
    };

    explicit AccessQueue(std::size_t entries) : entries_(entries), size_(entries) {}

    Entry& operator[](std::size_t entry) { return entries_[entry]; }
    const Entry& operator[](std::size_t entry) const { return entries_[entry]; }
    [[nodiscard]] unsigned next() const { return next_; }

    [[nodiscard]] bool has_room(Sequence oldest, std::uint64_t now) const {
        return entries_[next_].sequence < oldest && entries_[next_].free_at <= now;
    }
    void add(Sequence sequence) {
        entries_[next_] = {sequence};
        next_ = after(next_);
    }
    void remove_youngest() {
        next_ = before(next_);
        entries_[next_] = {};
    }

    /// These go on from the entry that `sequence` has or would have, while `visit` returns true.
    /// They pass only entries with an address.
    template <class Visit>
    void for_each_older(unsigned entry, Sequence sequence, Sequence oldest,
                        const Visit& visit) const {
        for (entry = before(entry);
             entries_[entry].sequence >= oldest && entries_[entry].sequence < sequence;
             entry = before(entry)) {
            sequence = entries_[entry].sequence;
            if (entries_[entry].width != 0 && !visit(entry)) {
                return;
            }
        }
    }
    template <class Visit>
    void for_each_younger(unsigned entry, Sequence sequence, const Visit& visit) const {
        for (; entries_[entry].sequence > sequence; entry = after(entry)) {
            sequence = entries_[entry].sequence;
            if (entries_[entry].width != 0 && !visit(entry)) {
                return;
            }
        }
    }

private:
    [[nodiscard]] unsigned after(unsigned entry) const {
        return entry + 1 == size_ ? 0 : entry + 1;
    }
    [[nodiscard]] unsigned before(unsigned entry) const { return (entry == 0 ? size_ : entry) - 1; }

    std::vector<Entry> entries_;
    unsigned size_;
    unsigned next_ = 0;
};

} // namespace upset::sim
