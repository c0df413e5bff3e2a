// A fault model as facts for the database, and in words for the reader.
#include "campaign/fault_model.hpp"
#include "common/text.hpp"
#include "fault/syntax.hpp"

#include <fmt/core.h>

namespace upset::campaign {
namespace {

std::string kinds_to_string(const FaultModel& model) {
    const std::vector<fault::Kind> kinds = model.possible_kinds();
    if (kinds.size() == 1) {
        return fault::to_string(kinds.front());
    }
    std::vector<std::string> parts;
    parts.reserve(kinds.size());
    for (const fault::Kind kind : kinds) {
        parts.push_back(fmt::format("{}={}", fault::to_string(kind),
                                    model.kinds.at(static_cast<std::size_t>(kind))));
    }
    return join(parts, ",");
}

std::string unit_of(fault::Clock clock) {
    if (clock == fault::Clock::time) {
        return "nanosecond";
    }
    return clock == fault::Clock::cycle ? "cycle" : "instruction";
}

std::string span_in_words(std::uint64_t span, fault::Clock clock) {
    return clock == fault::Clock::time
               ? fault::span_to_string(span, clock)
               : fmt::format("{} {}{}", span, unit_of(clock), span == 1 ? "" : "s");
}

std::string extent_in_words(const FaultModel& model) {
    std::string words = fmt::format("{} bit{}", model.bits, model.bits == 1 ? "" : "s");
    if (model.mask) {
        words = fmt::format("mask {:#x}", *model.mask);
    } else if (model.bits == fault::random_bits) {
        words = "a random number of bits";
    }
    return model.bytes == 1 ? words
                            : fmt::format("{} in each of {} bytes of a block", words, model.bytes);
}

std::string duration_in_words(const FaultModel& model, fault::Clock clock) {
    const std::vector<fault::Kind> kinds = model.possible_kinds();
    const std::uint64_t span = model.duration_of(kinds.front()).span;
    std::string words = "for " + span_in_words(span, clock);
    if (span != model.duration_of(kinds.back()).span) {
        words = "permanent if stuck";
    } else if (span == 0) {
        words = "transient";
    } else if (span == fault::Duration::permanent) {
        words = "permanent";
    }
    return model.period == 0 ? words
                             : words + ", again every " + span_in_words(model.period, clock);
}

std::string moment_in_words(const FaultModel& model, fault::Clock clock) {
    if (model.probability) {
        return fmt::format("with probability {} in each {}", *model.probability, unit_of(clock));
    }
    std::string count = model.faults_per_run == 1 ? "one" : std::to_string(model.faults_per_run);
    count += model.pairs.empty() ? " a run" : " in each of two sites";
    if (model.at) {
        return count + ", at " + fault::to_string(*model.at);
    }
    const bool several = model.faults_per_run > 1 || !model.pairs.empty();
    return count + (several ? ", at independent random moments" : ", at a random moment");
}

} // namespace

Facts facts_of(const FaultModel& model) {
    Facts facts{{"kind", kinds_to_string(model)}};
    const auto add_if = [&facts](bool given, const char* key, const std::string& value) {
        if (given) {
            facts.emplace_back(key, value);
        }
    };
    add_if(!model.exhaustive, key::seed, std::to_string(model.seed));
    add_if(model.exhaustive, "exhaustive", "true");
    add_if(!model.targets.empty(), "target", join(model.targets, ","));
    add_if(!model.pairs.empty(), "pairs", join(model.pairs, ","));
    add_if(model.class_first, "class-first", "true");
    add_if(model.valid_only, "valid-only", "true");
    add_if(model.touched_only, key::touched_only, "true");
    add_if(model.mask.has_value(), "mask", fmt::format("{:#x}", model.mask.value_or(0)));
    add_if(!model.mask, "bits",
           model.bits == fault::random_bits ? "random" : std::to_string(model.bits));
    add_if(model.bytes != 1, "bytes", std::to_string(model.bytes));
    const fault::Clock clock = model.at ? model.at->clock : fault::Clock::instruction;
    add_if(model.duration.has_value(), "duration",
           fault::span_to_string(model.duration.value_or(0), clock));
    add_if(model.period != 0, "period", fault::span_to_string(model.period, clock));
    add_if(!to_string(model.window).empty(), "window", to_string(model.window));
    add_if(model.at.has_value(), "at", fault::to_string(model.at.value_or(fault::Trigger{})));
    add_if(model.probability.has_value(), "probability",
           fmt::format("{}", model.probability.value_or(0)));
    add_if(model.faults_per_run != 1, "faults-per-run", std::to_string(model.faults_per_run));
    return facts;
}

std::string in_words(const FaultModel& model, fault::Clock clock) {
    return fmt::format("{} of {}, {}; {}", kinds_to_string(model), extent_in_words(model),
                       duration_in_words(model, model.at ? model.at->clock : clock),
                       model.exhaustive ? "every bit at every moment"
                                        : moment_in_words(model, clock));
}

} // namespace upset::campaign
