// Follows inverted bits through a fault-free machine until they are read or gone.
//
// The machine itself is never changed. That is exact up to a bit's first read: until then nothing
// depends on it, and the caches move it about by addresses alone.
#pragma once

#include "backend/embedded/survey.hpp"

namespace upset::embedded {

class FlipTracker final : public sim::RegisterObserver, public sim::MemoryObserver {
public:
    using Id = std::uint32_t;

    /// Takes a flip's owner, and whether the flip was read or else has lost its last copy. The
    /// instruction that does so has not retired then.
    using AccessHandler = std::function<void(std::size_t, bool)>;
    FlipTracker(sim::Machine& machine, AccessHandler on_access);
    ~FlipTracker() override;
    FlipTracker(const FlipTracker&) = delete;
    FlipTracker& operator=(const FlipTracker&) = delete;

    /// Whether a fault is one that `follow` takes.
    static bool can_follow(const ArmedFault& fault);

    /// Starts to follow a flip that happens now. Returns nothing if its site does not exist.
    std::optional<Id> follow(const ArmedFault& fault, std::size_t owner);
    /// Stops following a flip, and says how it stood before the current instruction.
    std::vector<Flip> release(Id id);
    [[nodiscard]] bool is_idle() const { return alive_ == 0; }

    void used(sim::RegisterSet read, sim::RegisterSet written) override;
    [[nodiscard]] sim::ByteMask watched(sim::PhysicalLine line, sim::Level level) const override;
    void read(sim::PhysicalLine line, sim::Level level, sim::ByteMask bytes) override;
    void written(sim::PhysicalLine line, sim::ByteMask bytes, bool everywhere) override;
    void copied(sim::PhysicalLine line, sim::Level from, sim::Level to) override;
    void evicted(sim::PhysicalLine line, sim::Level level) override;

private:
    struct Followed {
        std::uint64_t mask = 0;
        std::optional<sim::Register> in_register;
        sim::PhysicalLine line;
        std::uint8_t byte = 0;
        std::uint8_t levels = 0; ///< a bit for each sim::Level whose copy is inverted
        std::size_t owner = 0;
        std::uint8_t earlier_levels = 0; ///< before the instruction `changed_at`
        std::uint64_t changed_at = 0;
    };
    struct Watch {
        std::array<sim::ByteMask, 4> bytes{}; ///< by sim::Level
        std::vector<Id> flips;

        void add(const Followed& flip);
        [[nodiscard]] sim::ByteMask in_any_copy() const {
            return bytes[0] | bytes[1] | bytes[2] | bytes[3];
        }
    };

    void place_in_memory(const Location& location, Followed& flip);
    void set_levels(Followed& flip, std::uint8_t levels);
    template <class Change>
    void update(sim::PhysicalLine line, sim::ByteMask bytes, const Change& change);
    [[nodiscard]] std::uint32_t& watch_index(sim::PhysicalLine line) const {
        return watch_indices_.at<std::uint32_t>()[line.value];
    }

    sim::Machine& machine_;
    AccessHandler on_access_;
    std::vector<Followed> flips_;
    std::size_t alive_ = 0;
    std::array<std::vector<Id>, sim::register_count> in_registers_;
    sim::Reservation watch_indices_; ///< for each physical line; watch 0 is empty
    std::vector<Watch> watches_ = std::vector<Watch>(1);
};

} // namespace upset::embedded
