#include "backend/embedded/ending.hpp"

#include "backend/embedded/peek.hpp"
#include "common/error.hpp"

#include <cstring>
#include <fmt/core.h>

namespace upset::embedded {

using campaign::Ending;
using Cause = sim::Termination::Cause;

namespace {

std::string_view trap_of(int signal) {
    switch (signal) {
    case SIGILL: return "an illegal instruction";
    case SIGTRAP: return "a breakpoint";
    case SIGBUS: return "a misaligned access";
    case SIGSYS: return "an environment call";
    case SIGPWR: return "a reset";
    default: return "an access fault";
    }
}

} // namespace

campaign::RunResult ending_of(sim::Machine& machine, const Subject& subject, bool is_at_detector) {
    campaign::RunResult result;
    const std::optional<sim::Termination>& termination = machine.process().termination();
    if (is_at_detector) {
        result.ending = Ending::detector;
        result.pc = machine.cpu().pc;
        result.detector = subject.detectors().at(machine.cpu().pc);
    } else if (termination && termination->cause == Cause::watchdog) {
        result.ending = Ending::detector;
        result.pc = machine.cpu().pc;
        result.detector = campaign::watchdog_name;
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
    throw InputError(
        fmt::format("the program has not ended after {} instructions; give it a "
                    "smaller input, {}or raise --max-instructions",
                    subject.workload().max_instructions,
                    subject.board() != nullptr ? "say with --until when it is done, " : ""));
}

void require_no_missing_feature(sim::Machine& machine, const Subject& subject) {
    if (const std::string lacking = machine.process().missing_feature(); !lacking.empty()) {
        const bool is_device =
            subject.board() != nullptr && machine.process().board()->missing_device();
        throw InputError(fmt::format("the program needs {}, which the simulator lacks; {}", lacking,
                                     is_device ? "describe it as a [register.NAME] in a board file"
                                               : "build or run it so that it does without"));
    }
}

void require_no_open_exception(sim::Machine& machine, const Subject& subject) {
    const sim::board::Board* board = machine.process().board();
    if (const auto exception = board != nullptr ? board->open_exception() : std::nullopt) {
        throw InputError(
            fmt::format("the program fails without any fault: it never returns from {} at {}; "
                        "check it with `upset "
                        "sim`, and build it for RV32GC or RV64GC without supervisor mode",
                        trap_of(exception->first), subject.describe(exception->second)));
    }
}

void require_progress(sim::Machine& machine, const Subject& subject) {
    const sim::Operation next = peek_operation(machine.memory(), machine.cpu().pc);
    if (subject.board() != nullptr && !machine.has_ended() && next.code == sim::Opcode::jump &&
        next.immediate == 0 && machine.process().next_event() == sim::Deadline::never) {
        require_no_missing_feature(machine, subject);
        require_no_open_exception(machine, subject);
        throw InputError(
            fmt::format("the program spins for ever at {}; say with --until when it is done",
                        subject.describe(machine.cpu().pc)));
    }
}

void require_something_to_judge(const Subject& subject, std::span<const campaign::Output> outputs) {
    const sim::board::Setup* board = subject.board();
    if (board != nullptr && !board->probe &&
        (board->until.pc || board->until.time != sim::board::never) &&
        subject.workload().observer == campaign::Observer::output &&
        std::ranges::all_of(outputs, [](const auto& output) { return output.bytes->empty(); })) {
        throw InputError("the firmware gives no output before --until, so no wrong result would "
                         "show; name its results with --output-var, or as registers with kind = "
                         "\"output\" in a board file");
    }
}

std::vector<campaign::Output> outputs_of(const sim::Platform& process,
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
    case Cause::watchdog: return "its watchdog expires at " + place();
    case Cause::signal:
        if (subject.board() != nullptr) {
            return fmt::format("it ends with {} at {}", trap_of(termination.code), place());
        }
        return fmt::format("it dies of signal {} ({}) at {}", termination.code,
                           strsignal(termination.code), place());
    case Cause::output_limit: return "it passes the cap on output";
    case Cause::blocked_forever:
        return "it waits for ever at " + place() +
               (subject.board() != nullptr ? ", and --until names no time" : "");
    default: return "";
    }
}

} // namespace upset::embedded
