// Compares a faulty run with the golden one at checkpoints, and skips what they are sure to share.
#pragma once

#include "backend/embedded/difference.hpp"
#include "backend/embedded/faulty_run.hpp"

namespace upset::embedded {

class Rejoiner {
public:
    Rejoiner(const Golden& golden, sim::Machine& machine, FaultyRun& run)
        : golden_(golden), machine_(machine), run_(run) {}

    enum class Verdict : std::uint8_t {
        rejoined, ///< `foreseen_end` has the rest
        ended,    ///< by itself, on the way
        hangs,
        spins,    ///< up to an interrupt, and will hardly come back
        outlasts, ///< all checkpoints
    };
    Verdict follow();

    [[nodiscard]] End foreseen_end() { return std::move(foreseen_).value(); }
    [[nodiscard]] bool has_carried() const { return has_carried_; }

private:
    std::optional<Difference> meet(std::size_t checkpoint);
    std::optional<Difference> meet_in_time(std::size_t checkpoint);
    [[nodiscard]] bool may_spin(std::size_t checkpoint);
    bool foresee_end(const Difference& difference, std::size_t checkpoint);

    const Golden& golden_;
    sim::Machine& machine_;
    FaultyRun& run_;
    /// How many more instructions than the golden run this one had taken when they last met.
    std::int64_t lag_ = 0;
    std::size_t failures_ = 0;
    bool has_ended_ = false;
    bool has_carried_ = false;
    std::optional<End> foreseen_;
};

} // namespace upset::embedded
