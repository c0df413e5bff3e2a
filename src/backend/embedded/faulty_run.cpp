#include "backend/embedded/faulty_run.hpp"

#include "backend/embedded/counters.hpp"
#include "backend/embedded/ending.hpp"
#include "backend/embedded/task_watch.hpp"
#include "sim/pipeline/pipeline.hpp"

namespace upset::embedded {
namespace {

using campaign::Ending;
using fault::Clock;

/// How often a run in the pipeline asks whether it may leave. A disturbed cache takes long to heal.
constexpr std::uint64_t short_stretch = 48;
constexpr std::uint64_t long_stretch = 2048;
/// Instructions in which the handler of an unexpected exception may reach a named symbol.
constexpr std::uint64_t handler_allowance = 100'000;

} // namespace

campaign::RunResult End::complete(const Branch& branch) const {
    campaign::RunResult whole = result;
    const auto injection = branch.first_injection ? branch.first_injection : first_injection;
    if (!injection) {
        return whole;
    }
    whole.injected = true;
    whole.part = branch.part;
    whole.holding = branch.holding;
    using campaign::Epochs;
    for (const auto& [event, position] :
         {std::pair(&Epochs::injection, injection),
          {&Epochs::first_access, branch.first_access ? branch.first_access : first_effect},
          {&Epochs::first_effect, first_effect}}) {
        if (position) {
            whole.epochs.*event = position->instruction.value;
        }
        if (position && counts_cycles && (position->cycle != Cycle() || position == injection)) {
            whole.epoch_cycles.*event = position->cycle.value;
        }
    }
    if (whole.pc) {
        whole.latency = is_firmware ? time - injection->time : moment - injection->instruction;
    }
    if (whole.pc || whole.ending == Ending::exit) {
        whole.epochs.end = moment.value;
    }
    if (correction) {
        whole.correction_latency = is_firmware ? correction->time - injection->time
                                               : correction->instruction - injection->instruction;
    }
    return whole;
}

End golden_end(const Subject& subject, const Golden& golden) {
    return {golden.summary().result, InstructionCount(golden.summary().instructions),
            subject.config().has_pipeline()};
}

FaultyRun::FaultyRun(const Subject& subject, const Golden& golden, sim::Machine& machine,
                     std::span<const Injector::Pending> faults, bool hands_over)
    : subject_(subject), golden_(golden), machine_(machine), injector_(machine, faults),
      hands_over_(hands_over) {
    update_breakpoints();
    machine.watch_flow();
}

void FaultyRun::apply(const Flip& flip) {
    const Forcing forcing = Forcing::flip(flip.mask);
    if (const auto* index = std::get_if<sim::Register>(&flip.place)) {
        machine_.strike_register(*index, forcing);
    } else if (const auto* cell = std::get_if<sim::PipelineCell>(&flip.place)) {
        machine_.pipeline()->strike(*cell, forcing);
    } else {
        const auto [line, level, byte] = std::get<CopyOfByte>(flip.place);
        const std::uint64_t slot = level == sim::Level::memory
                                       ? line.value
                                       : machine_.memory().hierarchy().tags(level).find(line);
        machine_.strike(sim::Cell{{level, slot}, byte}, forcing);
    }
}

void FaultyRun::pause_at(std::optional<std::uint64_t> pc) {
    pause_ = pc;
    machine_.only_interpret(pc.has_value());
    update_breakpoints();
}

void FaultyRun::update_breakpoints() {
    std::vector<std::uint64_t> addresses = subject_.watched_addresses();
    if (correction_ && !crash_) {
        std::erase_if(addresses,
                      [&](std::uint64_t pc) { return subject_.correctors().contains(pc); });
    }
    std::ranges::copy(injector_.breakpoints(), std::back_inserter(addresses));
    if (pause_) {
        addresses.push_back(*pause_);
    }
    machine_.set_breakpoints(std::move(addresses));
}

bool FaultyRun::advance(InstructionCount moment) {
    return advance_to({moment});
}

bool FaultyRun::advance_to_time(std::uint64_t time) {
    return advance_to({.guest_time = time});
}

bool FaultyRun::advance_to(const sim::Deadline& goal) {
    machine_.process().limit_output(golden_.output_limit());
    machine_.process().expect_like(golden_.final_process());
    const std::uint64_t start = machine_.cpu().guest_time();
    while (goes_on()) {
        if (!note_events()) {
            return true;
        }
        if (machine_.has_reached(goal)) {
            return false;
        }
        const Retirement before{machine_.cpu().retired, machine_.cpu().pc};
        if (subject_.run(machine_, next_deadline(goal)) == sim::Stop::breakpoint) {
            if (machine_.cpu().pc == pause_ && machine_.cpu().guest_time() != start) {
                return !note_divergence();
            }
            if (!pass_breakpoint()) {
                break;
            }
        }
        check_timing(before);
    }
    note_divergence();
    return true;
}

bool FaultyRun::goes_on() {
    if (machine_.cpu().guest_time() >= golden_.time_limit()) {
        // Recoveries without end are a hang, in whichever part of a round the limit falls.
        if (correction_) {
            crash_.reset();
        }
        return false;
    }
    if (crash_) {
        return !machine_.has_ended() &&
               machine_.cpu().retired < crash_->end.moment.value + handler_allowance;
    }
    if (!machine_.has_ended()) {
        return true;
    }
    const sim::board::Board* board = machine_.process().board();
    if (board == nullptr || !board->has_refused_exception() ||
        subject_.watched_addresses().empty() || !note_divergence()) {
        return false;
    }
    crash_ = Crash{end(), machine_.snapshot()};
    machine_.enter_handler();
    update_breakpoints();
    return true;
}

/// Fails if the observer needs no more of the run.
bool FaultyRun::note_divergence() {
    const campaign::Workload& workload = subject_.workload();
    divergence_ = divergence_ ? divergence_ : machine_.divergence();
    if (divergence_) {
        cutoff_.reset();
        switches_ = workload.lossy.early_switch;
        if (workload.observer != campaign::Observer::output) {
            early_ending_ = Ending::divergence;
        }
    }
    return !early_ending_;
}

/// Fires what is due, and fails if the run ends here.
bool FaultyRun::note_events() {
    injector_.catch_up();
    if (note_divergence() && cutoff_ && machine_.cycles().value >= cutoff_->cycle) {
        switches_ = subject_.workload().lossy.early_switch;
        early_ending_ = switches_ ? std::nullopt : std::optional(cutoff_->ending);
        cutoff_.reset();
    }
    if (machine_.memory().is_timed() && !injector_.needs_timing() &&
        (switches_ || may_hand_over())) {
        machine_.stop_timing();
    }
    return !early_ending_;
}

/// Wrong paths decide what a pipeline's caches evict, and only a pipeline knows the cycle of an
/// effect.
bool FaultyRun::may_hand_over() const {
    return hands_over_ && (machine_.pipeline() == nullptr ||
                           (!cutoff_ && machine_.is_consistent() && !machine_.may_diverge() &&
                            !machine_.memory().is_disturbed()));
}

sim::Deadline FaultyRun::next_deadline(const sim::Deadline& goal) const {
    sim::Deadline deadline = injector_.next_event();
    const std::uint64_t retired = machine_.cpu().retired;
    tighten(deadline, Clock::instruction,
            golden_machine_ != nullptr ? retired + 1 : goal.instruction.value);
    tighten(deadline, Clock::time, std::min(goal.guest_time, golden_.time_limit()));
    if (cutoff_) {
        tighten(deadline, Clock::cycle, cutoff_->cycle);
    }
    if (crash_) {
        tighten(deadline, Clock::instruction, crash_->end.moment.value + handler_allowance);
    }
    if (hands_over_ && machine_.pipeline() != nullptr && !injector_.needs_timing()) {
        tighten(deadline, Clock::instruction,
                retired + (machine_.memory().is_disturbed() ? long_stretch : short_stretch));
    }
    return deadline;
}

void FaultyRun::check_timing(Retirement before) {
    if (golden_machine_ == nullptr || machine_.cpu().retired == before.count ||
        machine_.divergence()) {
        return;
    }
    golden_machine_->run({InstructionCount(machine_.cpu().retired)});
    if (golden_machine_->cycles() != machine_.cycles()) {
        divergence_ = {
            {InstructionCount(before.count), machine_.position().cycle, machine_.position().time},
            before.pc};
    }
}

/// Fails at a detector, which a fault in the pc may also lead to.
bool FaultyRun::pass_breakpoint() {
    const auto is_at_detector = [this] {
        const bool is_there = subject_.detectors().contains(machine_.cpu().pc);
        if (is_there) {
            crash_.reset();
        }
        return is_there;
    };
    if (is_at_detector()) {
        return false;
    }
    if (injector_.visit()) {
        update_breakpoints();
    }
    if (is_at_detector() || !note_divergence()) {
        return false;
    }
    if ((!correction_ || crash_) && subject_.correctors().contains(machine_.cpu().pc)) {
        if (!correction_) {
            corrector_ = subject_.correctors().at(machine_.cpu().pc);
            correction_ = machine_.position();
        }
        crash_.reset();
        update_breakpoints();
    }
    machine_.pass_breakpoint();
    return true;
}

End FaultyRun::end() {
    campaign::RunResult result;
    if (early_ending_) {
        result.ending = *early_ending_;
        result.pc = divergence_ ? std::optional(divergence_->pc) : std::nullopt;
        return end_as(std::move(result),
                      divergence_ ? divergence_->position.instruction : InstructionCount());
    }
    if (crash_) {
        machine_.restore(crash_->state);
        return crash_->end;
    }
    const bool is_in_time = machine_.cpu().guest_time() < golden_.time_limit();
    result = ending_of(machine_, subject_, is_in_time && !machine_.has_ended());
    if (result.ending == Ending::exit || result.ending == Ending::detector) {
        result.outputs = outputs_of(machine_.process(), golden_.summary().result.outputs);
    }
    if (result.ending == Ending::exit && subject_.workload().counters) {
        result.counters = counters_of(machine_);
    }
    return end_as(std::move(result), InstructionCount(machine_.cpu().retired));
}

End FaultyRun::end_as_golden(campaign::RunResult result, const sim::Snapshot& here) const {
    const sim::CpuState& cpu = machine_.cpu();
    if (const sim::board::Board* board = machine_.process().board()) {
        campaign::TaskHistory history{
            {}, golden_.guest_time() + (cpu.guest_time() - here.cpu.guest_time())};
        add_switches(*board, 0, history);
        add_switches(*golden_.final_process().board(), here.process.board()->probed_stores().size(),
                     history);
        result.timing = golden_.curves().compare(history);
    }
    return with_events(std::move(result), InstructionCount(golden_.summary().instructions +
                                                           (cpu.retired - here.cpu.retired)));
}

End FaultyRun::end_as(campaign::RunResult result, InstructionCount moment) const {
    const sim::board::Board* board = machine_.process().board();
    const bool is_endless = result.ending == Ending::time_limit;
    if (board != nullptr &&
        (is_endless || result.ending == Ending::exit || result.ending == Ending::output_limit)) {
        campaign::TaskHistory history{
            {}, is_endless ? golden_.time_limit() : machine_.cpu().guest_time(), is_endless};
        add_switches(*board, 0, history);
        result.timing = golden_.curves().compare(history);
    }
    return with_events(std::move(result), moment);
}

End FaultyRun::with_events(campaign::RunResult result, InstructionCount moment) const {
    End end{std::move(result), moment, subject_.config().has_pipeline(),
            injector_.first_injection()};
    end.is_firmware = subject_.board() != nullptr;
    end.time =
        early_ending_ && divergence_ ? divergence_->position.time : machine_.cpu().guest_time();
    if (divergence_) {
        end.first_effect = divergence_->position;
        end.result.reader = golden_.attribution().place_of(divergence_->pc);
    }
    if (correction_ && !early_ending_) {
        end.correction = correction_;
        end.result.corrector = corrector_;
    }
    return end;
}

std::vector<Injector::Pending> all_pending(std::span<const ArmedFault> faults) {
    std::vector<Injector::Pending> pending;
    pending.reserve(faults.size());
    for (const ArmedFault& fault : faults) {
        pending.push_back({fault});
    }
    return pending;
}

} // namespace upset::embedded
