// Follows faults through a fault-free machine until a wrong bit is read, or none is left.
//
// The machine itself is never changed. That is exact up to the first such read: until then nothing
// depends on the bit, and the caches move it about by addresses alone.
#pragma once

#include "backend/embedded/branch.hpp"
#include "sim/pipeline/cell_file.hpp"

namespace upset::embedded {

class FaultTracker final : public sim::RegisterObserver,
                           public sim::MemoryObserver,
                           public sim::CellObserver {
public:
    using Id = std::uint32_t;

    /// Takes a fault's owner, and whether a wrong bit was read or else the last one is gone. The
    /// instruction that does so has not retired then.
    using AccessHandler = std::function<void(std::size_t, bool)>;
    FaultTracker(sim::Machine& machine, AccessHandler on_access);
    ~FaultTracker() override;
    FaultTracker(const FaultTracker&) = delete;
    FaultTracker& operator=(const FaultTracker&) = delete;

    /// Whether a fault is one that `follow` takes. Another fault could hit a stuck bit's cell.
    static bool can_follow(const ArmedFault& fault, bool is_alone);

    /// Starts to follow a fault that happens now, at a bound location.
    Id follow(const ArmedFault& fault, std::size_t owner);
    /// Stops following a fault, and adds it to `branch` as it stood at the last boundary.
    void release(Id id, Branch& branch);
    [[nodiscard]] bool is_alive(Id id) const { return faults_[id].levels != 0; }
    [[nodiscard]] bool is_idle() const { return alive_ == 0; }

    void used(sim::RegisterSet read, sim::RegisterSet written) override;
    void read(sim::PipelineCell cell, std::uint64_t bits) override;
    void replaced(sim::PipelineCell cell) override;
    [[nodiscard]] sim::ByteMask watched(sim::PhysicalLine line, sim::Level level) const override;
    void read(sim::PhysicalLine line, sim::Level level, sim::ByteMask bytes) override;
    void written(sim::PhysicalLine line, sim::ByteMask bytes, bool everywhere) override;
    void copied(sim::PhysicalLine line, sim::Level from, sim::Level to) override;
    void evicted(sim::PhysicalLine line, sim::Level level) override;

private:
    struct Followed {
        std::uint64_t mask = 0;
        fault::Kind kind = fault::Kind::flip;
        std::optional<std::uint16_t> word; ///< a register, or with a pipeline one of its cells
        sim::PhysicalLine line;
        std::uint8_t byte = 0;
        std::uint8_t levels = 0; ///< a bit for each sim::Level whose copy is inverted
        std::size_t owner = 0;
        std::uint8_t earlier_levels = 0; ///< at the boundary `changed_at`
        sim::Position changed_at;
    };
    struct Word {
        std::vector<Id> faults;
        bool has_flips = false;
        std::uint64_t stuck_at_0 = 0;
        std::uint64_t stuck_at_1 = 0;

        void add(Id id, const Followed& fault);
    };
    struct Watch {
        std::array<sim::ByteMask, 4> bytes{}; ///< by sim::Level
        std::vector<Id> flips;

        void add(const Followed& flip);
        [[nodiscard]] sim::ByteMask in_any_copy() const {
            return bytes[0] | bytes[1] | bytes[2] | bytes[3];
        }
    };

    void follow_in_word(std::size_t index, Id id);
    void release_word(const Followed& fault, Branch& branch) const;
    void watch_word(std::size_t index, bool on);
    void use_word(std::size_t index, std::uint64_t value, std::uint64_t read_bits,
                  bool is_replaced);
    void place_in_memory(const Location& location, Followed& flip);
    void set_levels(Followed& flip, std::uint8_t levels);
    template <class Change>
    void update(sim::PhysicalLine line, sim::ByteMask bytes, const Change& change);
    [[nodiscard]] std::uint32_t& watch_index(sim::PhysicalLine line) const {
        return watch_indices_.at<std::uint32_t>()[line.value];
    }

    sim::Machine& machine_;
    AccessHandler on_access_;
    std::vector<Followed> faults_;
    std::size_t alive_ = 0;
    std::vector<Word> words_;
    sim::Reservation watch_indices_; ///< for each physical line; watch 0 is empty
    std::vector<Watch> watches_ = std::vector<Watch>(1);
};

} // namespace upset::embedded
