// Fires the faults of one run on a machine, and ends those that last for a while.
#pragma once

#include "backend/embedded/sites.hpp"
#include "fault/episodes.hpp"

#include <queue>

namespace upset::embedded {

/// Where a machine is on one of the clocks. A visit's duration counts instructions.
std::uint64_t moment_on(fault::Clock clock, sim::Machine& machine);
/// Brings a deadline forward to a moment.
void tighten(sim::Deadline& deadline, fault::Clock clock, std::uint64_t moment);

class Injector {
public:
    /// A fault that is still to fire, and how often the run has already been at its trigger's pc.
    struct Pending {
        ArmedFault fault;
        std::uint64_t visits = 0;
    };

    Injector(sim::Machine& machine, std::span<const Pending> faults);

    /// Fires and ends whatever is due. Of events at one moment, endings come first.
    void catch_up();
    /// Counts a visit of the pc, which must be executed next, and fires what waits for it.
    void visit();

    [[nodiscard]] sim::Deadline next_event() const;
    /// The addresses that triggers still wait for.
    [[nodiscard]] std::vector<std::uint64_t> breakpoints() const;
    [[nodiscard]] std::size_t awaited_places() const { return awaiting_.size(); }
    [[nodiscard]] bool is_finished() const { return unfinished_ == 0; }
    /// Whether something is still to happen at a cycle, or to a cache or what lies below it.
    [[nodiscard]] bool needs_timing() const { return needing_timing_ != 0; }
    [[nodiscard]] std::optional<InstructionCount> first_injection() const {
        return first_injection_;
    }

private:
    struct State : Pending {
        fault::Episode episode{};
        bool is_active = false;
        bool awaits_visit = false;
        unsigned queued = 0;
    };
    enum class Phase : std::uint8_t { end, start };
    struct Event {
        std::uint64_t moment;
        Phase phase;
        std::size_t fault;

        auto operator<=>(const Event&) const = default;
    };
    using Queue = std::priority_queue<Event, std::vector<Event>, std::greater<>>;

    static constexpr std::array clocks{fault::Clock::instruction, fault::Clock::cycle,
                                       fault::Clock::time};

    void enqueue(std::size_t index, Phase phase, std::uint64_t moment);
    void handle(const Event& event);
    void start(std::size_t index);
    void end(std::size_t index);
    void schedule_recurrence(std::size_t index);
    void retire_if_done(const State& state);
    [[nodiscard]] Forcing held_at(const Location& location) const;
    void hold(const Location& location);
    bool strike(const Location& location, Forcing forcing);

    sim::Machine& machine_;
    std::vector<State> states_;
    std::array<Queue, clocks.size()> queues_;
    std::map<std::uint64_t, std::vector<std::size_t>> awaiting_;
    std::map<Location, std::vector<std::size_t>> active_;
    std::size_t unfinished_ = 0;
    std::size_t needing_timing_ = 0;
    std::optional<InstructionCount> first_injection_;
};

} // namespace upset::embedded
