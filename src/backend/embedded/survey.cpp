#include "backend/embedded/survey.hpp"

#include "backend/embedded/flip_tracker.hpp"

namespace upset::embedded {
namespace {

using fault::Clock;

/// How soon the pass notices that nothing is left to follow.
constexpr std::uint64_t longest_stretch = 1 << 20;

/// A tag fault can bring back a copy that counted as gone, and a fault in a variable overwrites
/// the flips in its copies.
bool flips_are_independent(const std::vector<ArmedFault>& faults) {
    bool hits_cells = false;
    bool hits_variables = false;
    for (const ArmedFault& fault : faults) {
        if (is_tag(fault.location)) {
            return false;
        }
        hits_cells = hits_cells || is_cell(fault.location);
        hits_variables = hits_variables || std::holds_alternative<VirtualAddress>(fault.location);
    }
    return !hits_cells || !hits_variables;
}

class Survey {
public:
    Survey(const Subject& subject, const Golden& golden, sim::Machine& machine,
           std::span<const std::vector<ArmedFault>> runs)
        : subject_(subject), golden_(golden), machine_(machine), runs_(runs),
          branches_(runs.size()), progress_(runs.size()),
          tracker_(machine, [this](std::size_t run, bool is_read) { access(run, is_read); }) {
        for (std::size_t run = 0; run < runs.size(); ++run) {
            progress_[run].follows = flips_are_independent(runs[run]);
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
        machine_.restore(golden_.checkpoints().front().state);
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
        std::optional<InstructionCount> last;
    };
    struct Fired {
        std::size_t fault;
        InstructionCount moment;
        std::optional<FlipTracker::Id> flip;
    };
    struct Progress {
        bool follows = false;
        std::vector<Fired> fired;
    };

    void skip_ahead(const sim::Deadline& deadline) {
        const auto& checkpoints = golden_.checkpoints();
        const auto late = std::ranges::partition_point(checkpoints, [&](const Checkpoint& c) {
            return c.state.cpu.retired < deadline.instruction.value &&
                   c.state.cycles < deadline.cycle &&
                   c.state.cpu.guest_time() < deadline.guest_time;
        });
        if (late != checkpoints.begin() && late[-1].state.cpu.retired > machine_.cpu().retired) {
            machine_.restore(late[-1].state);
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
        visits.last = machine_.current_instruction();

        fire_due(visits.agenda, ++visits.count);
        if (visits.agenda.empty()) {
            update_breakpoints();
        }
        machine_.step();
    }

    void fire_due(Agenda& agenda, std::uint64_t now) {
        for (; !agenda.empty() && agenda.back().count <= now; agenda.pop_back()) {
            const auto [count, run, index] = agenda.back();
            const ArmedFault& fault = runs_[run][index];
            if (branches_[run].moment) {
                continue;
            }
            if (progress_[run].follows && FlipTracker::can_follow(fault)) {
                progress_[run].fired.push_back(
                    {index, machine_.current_instruction(), tracker_.follow(fault, run)});
            } else {
                branch(run);
            }
        }
    }

    void access(std::size_t run, bool is_read) {
        Branch& own = branches_[run];
        own.first_access = own.first_access.value_or(machine_.current_instruction());
        if (is_read) {
            own.is_at_a_read = true;
            branch(run);
        }
    }

    /// The run leaves the golden one with the current instruction. Faults that have fired since
    /// the instruction before will fire again there.
    void branch(std::size_t run) {
        Branch& branch = branches_[run];
        const InstructionCount now = machine_.current_instruction();
        branch.moment = now;
        std::vector<bool> is_past(runs_[run].size());
        for (const Fired& fired : progress_[run].fired) {
            is_past[fired.fault] = fired.moment < now;
            if (fired.flip) {
                const std::vector<Flip> flips = tracker_.release(*fired.flip);
                if (is_past[fired.fault]) {
                    branch.flips.insert(branch.flips.end(), flips.begin(), flips.end());
                }
            }
        }
        for (std::size_t index = 0; index < is_past.size(); ++index) {
            if (!is_past[index]) {
                const ArmedFault& fault = runs_[run][index];
                branch.pending.push_back({fault, visits_before(fault, now)});
            }
        }
    }

    [[nodiscard]] std::uint64_t visits_before(const ArmedFault& fault, InstructionCount now) const {
        if (fault.clock != Clock::visit) {
            return 0;
        }
        const Visits& visits = visits_.at(fault.trigger_pc);
        return visits.count - (visits.last == now ? 1 : 0);
    }

    void note_first_injection(std::size_t run) {
        Branch& branch = branches_[run];
        for (const Fired& fired : progress_[run].fired) {
            if (fired.flip && (!branch.moment || fired.moment < *branch.moment)) {
                branch.first_injection = fired.moment;
                return;
            }
        }
    }

    const Subject& subject_;
    const Golden& golden_;
    sim::Machine& machine_;
    std::span<const std::vector<ArmedFault>> runs_;
    std::vector<Branch> branches_;
    std::vector<Progress> progress_;
    std::map<Clock, Agenda> agendas_;
    std::map<std::uint64_t, Visits> visits_;
    bool awaits_visits_ = false;
    FlipTracker tracker_;
};

} // namespace

std::vector<Branch> survey(const Subject& subject, const Golden& golden, sim::Machine& machine,
                           std::span<const std::vector<ArmedFault>> runs) {
    return Survey(subject, golden, machine, runs).run();
}

void apply(const Flip& flip, sim::Machine& machine) {
    if (const auto* index = std::get_if<sim::Register>(&flip.place)) {
        machine.cpu().registers.at(*index) ^= flip.mask;
        return;
    }
    const auto [line, level, byte] = std::get<CopyOfByte>(flip.place);
    sim::MemorySystem& memory = machine.memory();
    const std::uint64_t index =
        level == sim::Level::memory ? line.value : memory.hierarchy().tags(level).find(line);
    memory.strike({{level, index}, byte}, Forcing::flip(flip.mask));
}

} // namespace upset::embedded
