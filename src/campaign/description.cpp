#include "campaign/description.hpp"

#include "campaign/digest.hpp"
#include "campaign/record.hpp"
#include "common/numbers.hpp"
#include "common/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace upset::campaign {

std::optional<std::string> find_fact(const Facts& facts, std::string_view key) {
    const auto fact = std::ranges::find(facts, key, &Facts::value_type::first);
    return fact == facts.end() ? std::nullopt : std::optional(fact->second);
}

std::vector<std::string> differences(const Facts& stored, const Facts& wanted) {
    std::vector<std::string> phrases;
    for (const auto& [key, value] : wanted) {
        const auto before = find_fact(stored, key);
        if (before != value) {
            phrases.push_back(fmt::format("{} was {}, is now {}", key,
                                          before ? in_quotes(*before) : "unset", in_quotes(value)));
        }
    }
    for (const auto& [key, value] : stored) {
        if (!find_fact(wanted, key)) {
            phrases.push_back(fmt::format("{} was {}, is now unset", key, in_quotes(value)));
        }
    }
    return phrases;
}

std::uint64_t parse_latency(std::string_view text, bool is_firmware) {
    return (is_firmware ? parse_nanoseconds : parse_integer)(text, "--detect-within");
}

Facts facts_of(const Workload& workload) {
    Facts facts;
    for (std::size_t i = 0; i < workload.command.size(); ++i) {
        facts.emplace_back(i == 0 ? key::program : key::argument_prefix + std::to_string(i),
                           workload.command[i]);
    }
    for (std::size_t i = 0; i < workload.environment.size(); ++i) {
        facts.emplace_back(fmt::format("env.{}", i + 1), workload.environment[i]);
    }
    for (std::size_t i = 0; i < workload.detectors.size(); ++i) {
        facts.emplace_back(key::detector_prefix + std::to_string(i + 1), workload.detectors[i]);
    }
    for (std::size_t i = 0; i < workload.correctors.size(); ++i) {
        facts.emplace_back(key::corrector_prefix + std::to_string(i + 1), workload.correctors[i]);
    }
    facts.emplace_back("timeout-factor", fmt::format("{}", workload.timeout_factor));
    if (workload.observer != Observer::output) {
        facts.emplace_back(key::observe, "program-flow");
    }
    for (const auto& [name, limit] :
         {std::pair(key::idle_limit, workload.lossy.idle_limit),
          std::pair(key::manifestation_limit, workload.lossy.manifestation_limit)}) {
        if (limit) {
            facts.emplace_back(name, std::to_string(*limit));
        }
    }
    for (const auto& [name, is_on] :
         {std::pair(key::counters, workload.counters),
          std::pair(key::observe_timing, workload.observer == Observer::timed_program_flow),
          std::pair(key::early_switch, workload.lossy.early_switch)}) {
        if (is_on) {
            facts.emplace_back(name, "true");
        }
    }
    return facts;
}

Facts facts_of(const GoldenRun& golden, fault::Clock clock) {
    Facts facts;
    for (const InputDigest& input : golden.inputs) {
        const std::string key = "input." + input.name;
        if (!find_fact(facts, key)) {
            facts.emplace_back(key, input.digest);
        }
    }
    facts.emplace_back(key::instructions, std::to_string(golden.instructions));
    if (clock != fault::Clock::instruction) {
        facts.emplace_back(clock == fault::Clock::cycle ? key::cycles : key::nanoseconds,
                           std::to_string(golden.duration));
    }
    facts.emplace_back(key::exit_status, std::to_string(golden.result.code));
    for (const auto& [name, value] : golden.result.counters) {
        facts.emplace_back(key::counter_prefix + name, std::to_string(value));
    }
    facts.emplace_back("golden.output", digest_to_string(Recorder(golden).golden_digest()));
    return facts;
}

Facts without_golden_facts(Facts identity) {
    std::erase_if(identity, [](const auto& fact) {
        return fact.first.starts_with("input.") || fact.first.starts_with("golden.");
    });
    return identity;
}

} // namespace upset::campaign
