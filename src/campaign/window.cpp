#include "campaign/window.hpp"

#include "common/text.hpp"
#include "fault/syntax.hpp"

#include <fmt/core.h>

namespace upset::campaign {

std::vector<TimeSpan> spans_of(const Window& window, const GoldenRun& golden, fault::Clock clock,
                               const Landmarks& landmarks) {
    if (const auto* function = std::get_if<FunctionWindow>(&window)) {
        std::vector<TimeSpan> spans = landmarks.calls_of(function->name);
        std::erase_if(spans, [](TimeSpan span) { return span.from >= span.to; });
        if (spans.empty()) {
            throw InputError(fmt::format("the golden run never enters {}; name a function that it "
                                         "calls, and that is not inlined",
                                         in_quotes(function->name)));
        }
        return spans;
    }
    const auto moment_of = [&](const fault::Trigger& trigger) {
        if (trigger.clock == fault::Clock::visit && trigger.count == fault::Trigger::each_visit) {
            throw InputError(
                fmt::format("'{}' is no single moment; give the window one visit, as #1",
                            fault::to_string(trigger)));
        }
        return std::min(trigger.clock == clock ? trigger.count : landmarks.moment_of(trigger),
                        golden.duration);
    };
    const auto& [from, to] = std::get<TriggerWindow>(window);
    const TimeSpan span{from ? moment_of(*from) : 0, to ? moment_of(*to) : golden.duration};
    if (span.from >= span.to) {
        throw InputError(fmt::format(
            "the window covers nothing of the golden run, which has {} instructions{}; let it "
            "start before its own end and the run's",
            golden.instructions,
            clock == fault::Clock::cycle ? fmt::format(" in {} cycles", golden.duration) : ""));
    }
    return {span};
}

} // namespace upset::campaign
