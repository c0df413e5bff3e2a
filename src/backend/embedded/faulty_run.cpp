#include "backend/embedded/faulty_run.hpp"

#include "backend/embedded/counters.hpp"
#include "backend/embedded/ending.hpp"

namespace upset::embedded {

campaign::RunResult End::complete(std::optional<InstructionCount> earlier) const {
    campaign::RunResult whole = result;
    const auto injection = earlier ? earlier : first_injection;
    if (!injection) {
        return whole;
    }
    whole.injected = true;
    whole.epochs.injection = injection->value;
    if (whole.pc) {
        whole.latency = moment - *injection;
    }
    if (whole.pc || whole.ending == campaign::Ending::exit) {
        whole.epochs.end = moment.value;
    }
    return whole;
}

FaultyRun::FaultyRun(const Subject& subject, const Golden& golden, sim::Machine& machine,
                     std::span<const Injector::Pending> faults, bool hands_over)
    : subject_(subject), golden_(golden), machine_(machine), injector_(machine, faults),
      hands_over_(hands_over) {
    update_breakpoints();
}

void FaultyRun::pause_at(std::optional<std::uint64_t> pc) {
    pause_ = pc;
    machine_.only_interpret(pc.has_value());
    update_breakpoints();
}

void FaultyRun::update_breakpoints() {
    std::vector<std::uint64_t> addresses = subject_.detector_addresses();
    std::ranges::copy(injector_.breakpoints(), std::back_inserter(addresses));
    if (pause_) {
        addresses.push_back(*pause_);
    }
    machine_.set_breakpoints(std::move(addresses));
}

bool FaultyRun::advance(InstructionCount moment) {
    machine_.process().limit_output(golden_.output_limit());
    const std::uint64_t start = machine_.cpu().guest_time();
    while (!machine_.has_ended() && machine_.cpu().guest_time() < golden_.time_limit()) {
        injector_.catch_up();
        if (hands_over_ && !injector_.needs_timing()) {
            machine_.stop_timing();
        }
        if (machine_.cpu().retired >= moment.value) {
            return false;
        }
        sim::Deadline deadline = injector_.next_event();
        tighten(deadline, fault::Clock::instruction, moment.value);
        tighten(deadline, fault::Clock::time, golden_.time_limit());
        if (subject_.run(machine_, deadline) != sim::Stop::breakpoint) {
            continue;
        }
        if (machine_.cpu().pc == pause_ && machine_.cpu().guest_time() != start) {
            return false;
        }
        if (!pass_breakpoint()) {
            break;
        }
    }
    return true;
}

/// Fails at a detector, which a fault in the pc may also lead to.
bool FaultyRun::pass_breakpoint() {
    const auto is_at_detector = [this] { return subject_.detectors().contains(machine_.cpu().pc); };
    if (is_at_detector()) {
        return false;
    }
    if (injector_.visit()) {
        update_breakpoints();
    }
    if (is_at_detector()) {
        return false;
    }
    machine_.step();
    return true;
}

End FaultyRun::end() {
    const bool is_in_time = machine_.cpu().guest_time() < golden_.time_limit();
    campaign::RunResult result = ending_of(machine_, subject_, is_in_time && !machine_.has_ended());
    if (result.ending == campaign::Ending::exit) {
        result.outputs = outputs_of(machine_.process(), golden_.summary().result.outputs);
        if (subject_.workload().counters) {
            result.counters = counters_of(machine_);
        }
    }
    return end_as(std::move(result), InstructionCount(machine_.cpu().retired));
}

End FaultyRun::end_as(campaign::RunResult result, InstructionCount moment) const {
    return {std::move(result), moment, injector_.first_injection()};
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
