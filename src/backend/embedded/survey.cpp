#include "backend/embedded/survey.hpp"

#include "backend/embedded/fault_tracker.hpp"
#include "backend/embedded/origin.hpp"

#include <deque>

namespace upset::embedded {
namespace {

using fault::Clock;
using sim::Position;

/// How soon the pass notices that nothing is left to follow.
constexpr std::uint64_t longest_stretch = 1 << 20;

/// A tag fault can bring back a copy that counted as gone, and a fault in a variable overwrites the
/// flips in its copies.
bool faults_are_independent(const std::vector<ArmedFault>& faults) {
    bool hits_cells = false;
    bool hits_variables = false;
    for (const ArmedFault& fault : faults) {
        if (is_tag(fault.location)) {
            return false;
        }
        hits_cells = hits_cells || is_cell(fault.location);
        hits_variables = hits_variables || std::holds_alternative<VirtualAddress>(fault.location) ||
                         std::holds_alternative<IndirectByte>(fault.location);
    }
    return !hits_cells || !hits_variables;
}

class Survey {
public:
    enum class Timing : std::uint8_t { on, off };

    Survey(const Subject& subject, const Golden& golden, sim::Machine& machine,
           std::span<const std::vector<ArmedFault>> runs, Timing timing)
        : subject_(subject), golden_(golden), machine_(machine), runs_(runs), timing_(timing),
          lossy_(timing == Timing::on ? subject.workload().lossy : campaign::LossyModes()),
          branches_(runs.size()), progress_(runs.size()),
          tracker_(machine, [this](std::size_t run, bool is_read) { access(run, is_read); }) {
        for (std::size_t run = 0; run < runs.size(); ++run) {
            progress_[run].follows = faults_are_independent(runs[run]);
            for (std::size_t index = 0; index < runs[run].size(); ++index) {
                const ArmedFault& fault = runs[run][index];
                Agenda& agenda = fault.clock == Clock::visit ? visits_[fault.trigger_pc].agenda
                                                             : agendas_[fault.clock];
                agenda.push_back({fault.count, run, index});
            }
        }
        for (auto& [clock, agenda] : agendas_) {
            std::ranges::sort(agenda, std::greater());
        }
        for (auto& [pc, visits] : visits_) {
            std::ranges::sort(visits.agenda, std::greater());
        }
    }

    std::vector<Branch> run() && {
        restore(golden_.checkpoints().front());
        update_breakpoints();
        while (!machine_.has_ended()) {
            sim::Deadline deadline;
            bool has_triggers = awaits_visits_;
            for (auto& [clock, agenda] : agendas_) {
                fire_due(agenda, moment_on(clock, machine_));
                if (!agenda.empty()) {
                    tighten(deadline, clock, agenda.back().count);
                    has_triggers = true;
                }
            }
            end_idle_epochs(deadline);
            if (tracker_.is_idle() && !has_triggers) {
                break;
            }
            if (tracker_.is_idle() && !awaits_visits_) {
                skip_ahead(deadline);
            }
            tighten(deadline, Clock::instruction, machine_.cpu().retired + longest_stretch);
            if (subject_.run(machine_, deadline) == sim::Stop::breakpoint) {
                visit();
            }
        }
        for (std::size_t run = 0; run < runs_.size(); ++run) {
            note_first_injection(run);
        }
        return std::move(branches_);
    }

private:
    struct Trigger {
        std::uint64_t count;
        std::size_t run;
        std::size_t fault;

        auto operator<=>(const Trigger&) const = default;
    };
    using Agenda = std::vector<Trigger>; ///< the next is last

    struct Visits {
        Agenda agenda;
        std::uint64_t count = 0;
        std::optional<Position> last;
    };
    struct Fired {
        std::size_t fault;
        Position moment;
        std::optional<FaultTracker::Id> followed; ///< unless its site did not exist
    };
    struct Progress {
        bool follows = false;
        bool is_injected = false;
        std::vector<Fired> fired;
    };
    struct IdleEpoch {
        std::uint64_t limit;
        std::size_t run;
    };

    void restore(const Checkpoint& checkpoint) {
        machine_.restore(checkpoint.state);
        if (timing_ == Timing::off) {
            machine_.stop_timing();
        }
    }

    void skip_ahead(const sim::Deadline& deadline) {
        const auto& checkpoints = golden_.checkpoints();
        const auto late = std::ranges::partition_point(checkpoints, [&](const Checkpoint& c) {
            return c.state.cpu.retired < deadline.instruction.value &&
                   c.state.cycles < deadline.cycle &&
                   c.state.cpu.guest_time() < deadline.guest_time;
        });
        if (late != checkpoints.begin() && late[-1].state.cpu.retired > machine_.cpu().retired) {
            restore(late[-1]);
        }
    }

    void update_breakpoints() {
        std::vector<std::uint64_t> addresses;
        for (const auto& [pc, visits] : visits_) {
            if (!visits.agenda.empty()) {
                addresses.push_back(pc);
            }
        }
        awaits_visits_ = !addresses.empty();
        machine_.set_breakpoints(std::move(addresses));
    }

    void visit() {
        Visits& visits = visits_.at(machine_.cpu().pc);
        visits.last = machine_.position();

        fire_due(visits.agenda, ++visits.count);
        if (visits.agenda.empty()) {
            update_breakpoints();
        }
        machine_.pass_breakpoint();
    }

    void fire_due(Agenda& agenda, std::uint64_t now) {
        for (; !agenda.empty() && agenda.back().count <= now; agenda.pop_back()) {
            if (!branches_[agenda.back().run].moment) {
                fire(agenda.back().run, agenda.back().fault);
            }
        }
    }

    void fire(std::size_t run, std::size_t index) {
        Progress& progress = progress_[run];
        ArmedFault fault = runs_[run][index];
        const std::optional<Location> location = bind_now(fault.location, machine_);
        // An earlier flip that is still unread may lie in a pointer on the way.
        const bool may_go_astray =
            std::holds_alternative<IndirectByte>(fault.location) && !progress.fired.empty();
        const bool follows = progress.follows && !may_go_astray &&
                             FaultTracker::can_follow(fault, runs_[run].size() == 1);
        fault.location = location.value_or(fault.location);
        const bool is_first = location && !std::exchange(progress.is_injected, true);
        if (is_first && timing_ == Timing::on) {
            branches_[run].part = part_of(runs_[run][index].location, *location, machine_);
            branches_[run].holding = holding_of(fault, golden_, machine_);
        }
        const auto idle_limit = lossy_.idle_limit;
        const std::uint64_t limit =
            idle_limit ? fault::later_by(machine_.position().cycle.value, *idle_limit) : 0;
        if (!follows) {
            if (idle_limit && !branches_[run].first_access) {
                branches_[run].cutoff = {limit, campaign::Ending::idle_limit};
            }
            branch(run);
            return;
        }
        progress.fired.push_back(
            {index, machine_.position(),
             location ? std::optional(tracker_.follow(fault, run)) : std::nullopt});
        if (is_first && idle_limit) {
            idle_epochs_.push_back({limit, run});
        }
    }

    /// A fault that was dead from the start has no idle epoch.
    void end_idle_epochs(sim::Deadline& deadline) {
        for (; !idle_epochs_.empty() && idle_epochs_.front().limit <= machine_.cycles().value;
             idle_epochs_.pop_front()) {
            const auto [limit, run] = idle_epochs_.front();
            const bool lives = std::ranges::any_of(progress_[run].fired, [&](const Fired& fired) {
                return fired.followed && tracker_.is_alive(*fired.followed);
            });
            if (lives && !branches_[run].first_access) {
                branches_[run].cutoff = {limit, campaign::Ending::idle_limit};
                branch(run);
            }
        }
        if (!idle_epochs_.empty()) {
            tighten(deadline, Clock::cycle, idle_epochs_.front().limit);
        }
    }

    void access(std::size_t run, bool is_read) {
        Branch& own = branches_[run];
        const Position now = machine_.position();
        own.first_access = own.first_access.value_or(now);
        if (!is_read) {
            return;
        }
        if (const auto limit = lossy_.manifestation_limit) {
            own.cutoff = {fault::later_by(now.cycle.value, *limit),
                          campaign::Ending::manifestation_limit};
        }
        branch(run);
    }

    /// The run leaves the golden one at the last boundary. Faults that have fired there will fire
    /// again.
    void branch(std::size_t run) {
        Branch& branch = branches_[run];
        const Position now = machine_.position();
        branch.moment = now;
        std::vector<bool> is_past(runs_[run].size());
        for (const Fired& fired : progress_[run].fired) {
            is_past[fired.fault] = fired.moment < now;
            if (fired.followed) {
                Branch ignored;
                tracker_.release(*fired.followed, is_past[fired.fault] ? branch : ignored);
            }
        }
        for (std::size_t index = 0; index < is_past.size(); ++index) {
            if (!is_past[index]) {
                const ArmedFault& fault = runs_[run][index];
                branch.pending.push_back({fault, visits_before(fault, now)});
            }
        }
    }

    /// A run that starts at a breakpoint's instruction counts that visit itself.
    [[nodiscard]] std::uint64_t visits_before(const ArmedFault& fault, Position now) const {
        if (fault.clock != Clock::visit) {
            return 0;
        }
        const Visits& visits = visits_.at(fault.trigger_pc);
        const bool is_there =
            visits.last == now || machine_.passed_breakpoint() == fault.trigger_pc;
        return visits.count - (is_there ? 1 : 0);
    }

    void note_first_injection(std::size_t run) {
        Branch& branch = branches_[run];
        for (const Fired& fired : progress_[run].fired) {
            if (fired.followed && (!branch.moment || fired.moment < *branch.moment)) {
                branch.first_injection = fired.moment;
                return;
            }
        }
    }

    const Subject& subject_;
    const Golden& golden_;
    sim::Machine& machine_;
    std::span<const std::vector<ArmedFault>> runs_;
    Timing timing_;
    campaign::LossyModes lossy_;
    std::vector<Branch> branches_;
    std::vector<Progress> progress_;
    std::map<Clock, Agenda> agendas_;
    std::map<std::uint64_t, Visits> visits_;
    std::deque<IdleEpoch> idle_epochs_;
    bool awaits_visits_ = false;
    FaultTracker tracker_;
};

/// The same flips in the one copy of memory that a machine without caches has.
std::vector<ArmedFault> as_flips_of_memory(const Branch& branch) {
    std::vector<ArmedFault> faults;
    if (!branch.moment || !branch.pending.empty() || branch.cutoff) {
        return faults;
    }
    for (const Flip& flip : branch.flips) {
        const auto* copy = std::get_if<CopyOfByte>(&flip.place);
        if (copy == nullptr) {
            return {};
        }
        faults.push_back({sim::Cell{{sim::Level::memory, copy->line.value}, copy->byte},
                          {fault::Kind::flip, flip.mask},
                          Clock::instruction,
                          branch.moment->instruction.value,
                          0,
                          {}});
    }
    return faults;
}

} // namespace

std::vector<Branch> survey(const Subject& subject, const Golden& golden, sim::Machine& machine,
                           std::span<const std::vector<ArmedFault>> runs) {
    return Survey(subject, golden, machine, runs, Survey::Timing::on).run();
}

/// A copy never moves to another address, and a retired store replaces or hides every wrong one.
void prune_speculative_reads(const Subject& subject, const Golden& golden, sim::Machine& machine,
                             std::span<Branch> branches) {
    std::vector<std::vector<ArmedFault>> runs;
    std::ranges::transform(branches, std::back_inserter(runs), as_flips_of_memory);
    const std::vector<Branch> retired =
        Survey(subject, golden, machine, runs, Survey::Timing::off).run();
    for (std::size_t run = 0; run < runs.size(); ++run) {
        if (!runs[run].empty() && !retired[run].moment) {
            branches[run].moment.reset();
            branches[run].flips.clear();
        }
    }
}

} // namespace upset::embedded
