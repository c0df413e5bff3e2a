// Reads off a machine how its run has ended.
#pragma once

#include "backend/embedded/subject.hpp"

namespace upset::embedded {

/// Without outputs. A machine that has neither ended nor reached a detector is out of time.
campaign::RunResult ending_of(sim::Machine& machine, const Subject& subject, bool is_at_detector);

/// Why a process has ended, unless it has exited.
std::string explain_ending(sim::Machine& machine, const Subject& subject);

/// The outputs of a process that has exited. Those that equal one of `known` share its bytes.
std::vector<campaign::Output> outputs_of(const sim::Platform& process,
                                         std::span<const campaign::Output> known = {});

/// For a fault-free run that has passed the limit on instructions.
[[noreturn]] void refuse_endless_run(const Subject& subject);
/// These throw InputError for a fault-free run that has asked for something that we lack, is in the
/// handler of an exception, or stands in a loop which nothing can end.
void require_no_missing_feature(sim::Machine& machine, const Subject& subject);
void require_no_open_exception(sim::Machine& machine, const Subject& subject);
void require_progress(sim::Machine& machine, const Subject& subject);
void require_something_to_judge(const Subject& subject, std::span<const campaign::Output> outputs);

} // namespace upset::embedded
