#include "backend/embedded/ending.hpp"

#include "common/error.hpp"

#include <cstring>
#include <fmt/core.h>

namespace upset::embedded {

using campaign::Ending;
using Cause = sim::Termination::Cause;

campaign::RunResult ending_of(sim::Machine& machine, const Subject& subject, bool is_at_detector) {
    campaign::RunResult result;
    const std::optional<sim::Termination>& termination = machine.process().termination();
    if (is_at_detector) {
        result.ending = Ending::detector;
        result.pc = machine.cpu().pc;
        result.detector = subject.detectors().at(machine.cpu().pc);
    } else if (!termination || termination->cause == Cause::blocked_forever) {
        result.ending = Ending::time_limit;
    } else if (termination->cause == Cause::output_limit) {
        result.ending = Ending::output_limit;
    } else {
        result.code = termination->code;
        if (termination->cause == Cause::signal) {
            result.ending = Ending::signal;
            result.pc = machine.cpu().pc;
        }
    }
    return result;
}

void refuse_endless_run(const Subject& subject) {
    throw InputError(fmt::format("the program has not ended after {} instructions; give it a "
                                 "smaller input, or raise --max-instructions",
                                 subject.workload().max_instructions));
}

std::vector<campaign::Output> outputs_of(const sim::Process& process,
                                         std::span<const campaign::Output> known) {
    std::vector<campaign::Output> outputs;
    for (sim::WrittenFile& file : process.outputs()) {
        const auto same = std::ranges::lower_bound(known, file.name, {}, &campaign::Output::name);
        const bool is_known = same != known.end() && *same->bytes == file.bytes;
        outputs.push_back(
            {std::move(file.name),
             is_known ? same->bytes : std::make_shared<const std::string>(std::move(file.bytes))});
    }
    return outputs;
}

std::string explain_ending(sim::Machine& machine, const Subject& subject) {
    const sim::Termination termination = machine.process().termination().value();
    const auto place = [&] { return subject.describe(machine.cpu().pc); };
    switch (termination.cause) {
    case Cause::signal:
        return fmt::format("it dies of signal {} ({}) at {}", termination.code,
                           strsignal(termination.code), place());
    case Cause::output_limit: return "it passes the cap on output";
    case Cause::blocked_forever: return "it waits for ever at " + place();
    default: return "";
    }
}

} // namespace upset::embedded
