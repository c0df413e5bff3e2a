// Starts and ends the faults of one hardware thread as its clocks advance.
#pragma once

#include "fault/episodes.hpp"

#include <array>
#include <functional>
#include <map>
#include <set>
#include <tuple>
#include <vector>

namespace upset::fault {

class Agenda {
public:
    struct Entry {
        Clock clock = Clock::cycle;
        std::uint64_t count = 0;
        std::uint64_t pc = 0; ///< for a visit
        Duration duration;
        std::function<void()> start;
        std::function<void()> end;      ///< called only if the duration has a finite span
        std::function<void()> finish{}; ///< if given, called once nothing more will happen
    };

    /// `now` reads any clock but `visit`.
    explicit Agenda(std::function<std::uint64_t(Clock)> now) : now_(std::move(now)) {}

    /// May be called from an entry's `start`.
    void add(Entry entry);
    /// Starts and ends whatever is due. Of events at one moment, endings come first.
    void catch_up();
    /// Counts a visit, and starts what waits for it. Entries added later see the count so far.
    void visit(std::uint64_t pc);

    /// The next moment on `clock` at which `catch_up` has work, or `never`.
    [[nodiscard]] std::uint64_t next(Clock clock) const;
    [[nodiscard]] bool awaits(std::uint64_t pc) const;
    [[nodiscard]] bool is_finished() const { return states_.empty(); }

private:
    struct State : Entry {
        Episode episode{};
        bool is_active = false;
    };
    enum class Phase : std::uint8_t { end, start };
    using Event = std::tuple<std::uint64_t, Phase, std::uint64_t>; ///< moment, phase, entry
    struct Place {
        std::uint64_t visits = 0;
        std::multimap<std::uint64_t, std::uint64_t> waiting; ///< visit, entry
    };

    std::set<Event>& queue_of(const State& state);
    void start(std::uint64_t id);
    void recur(std::uint64_t id);
    void restart(std::uint64_t id);

    std::function<std::uint64_t(Clock)> now_;
    std::map<std::uint64_t, State> states_;
    std::uint64_t added_ = 0;
    std::array<std::set<Event>, 3> queues_;
    std::map<std::uint64_t, Place> places_;
};

} // namespace upset::fault
