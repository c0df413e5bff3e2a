// Fires the faults of one run on a machine, and ends those that last for a while.
#pragma once

#include "backend/embedded/sites.hpp"
#include "fault/agenda.hpp"
#include "fault/holds.hpp"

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
    Injector(const Injector&) = delete;
    Injector& operator=(const Injector&) = delete;

    /// Fires and ends whatever is due. Of events at one moment, endings come first.
    void catch_up() { agenda_.catch_up(); }
    /// Counts a visit of the pc, which must be executed next, and fires what waits for it.
    /// Returns whether `breakpoints` has changed.
    bool visit();

    [[nodiscard]] sim::Deadline next_event() const;
    /// The addresses that triggers still wait for.
    [[nodiscard]] const std::set<std::uint64_t>& breakpoints() const { return awaited_; }
    [[nodiscard]] bool is_finished() const { return agenda_.is_finished(); }
    /// Whether something is still to happen at a cycle, in a pipeline, or to a cache or below it.
    [[nodiscard]] bool needs_timing() const { return needing_timing_ != 0; }
    [[nodiscard]] std::optional<sim::Position> first_injection() const { return first_injection_; }

private:
    struct Active {
        ArmedFault fault;
        std::optional<Location> bound{}; ///< for the current episode
    };

    std::optional<Location> bind(const Location& location);
    void start(Active& active);
    void end(const Active& active);
    std::uint64_t cell_of(const Location& location);
    void hold(const Location& location);
    bool strike(const Location& location, Forcing forcing);

    sim::Machine& machine_;
    std::vector<Active> faults_;
    fault::Agenda agenda_;
    fault::Holds holds_;
    std::map<Location, std::uint64_t> cells_; ///< their numbers in `holds_`
    IndirectByte last_indirect_{};
    std::optional<Location> last_binding_;
    std::set<std::uint64_t> awaited_;
    std::size_t needing_timing_ = 0;
    std::optional<sim::Position> first_injection_;
};

} // namespace upset::embedded
