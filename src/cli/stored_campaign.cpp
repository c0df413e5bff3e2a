#include "cli/stored_campaign.hpp"

#include "backend/embedded/replay.hpp"
#include "cli/subject.hpp"
#include "common/numbers.hpp"
#include "common/text.hpp"
#include "store/results.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

namespace upset::cli {
namespace {

namespace fs = std::filesystem;
namespace key = campaign::key;
using campaign::Facts;
using campaign::find_fact;

constexpr std::string_view input_prefix = "input.";

std::vector<std::string> numbered(const Facts& facts, const std::string& prefix) {
    std::vector<std::string> values;
    while (const auto value = find_fact(facts, prefix + std::to_string(values.size() + 1))) {
        values.push_back(*value);
    }
    return values;
}

std::string absolute(const std::optional<std::string>& path) {
    return path ? fs::absolute(*path).lexically_normal() : "";
}

} // namespace

Facts notes_for_replay(const Settings& settings, const campaign::Workload& workload) {
    std::vector<std::string> figures;
    for (const auto& [name, value] : machine_of(settings).settings) {
        figures.push_back(fmt::format("{}={}", name, value));
    }
    return {{"folder", fs::current_path()},
            {"stdin", workload.stdin_file.value_or("")},
            {"sysroot", workload.sysroot},
            {"set", join(figures, "\n")}};
}

StoredCampaign::StoredCampaign(const Settings& given)
    : path_(absolute(given.operands.at(0))),
      description_(store::Results(given.operands.at(0)).description()) {
    read_settings(given);
    std::error_code error;
    if (const auto folder = given.text("folder")) {
        fs::current_path(*folder, error);
        if (error) {
            throw InputError(fmt::format("cannot enter {}: {}; name the folder that holds the "
                                         "program and its inputs",
                                         *folder, error.message()));
        }
    } else {
        // Where it is gone, as on another host, the working folder stands in.
        fs::current_path(find_fact(description_.notes, "folder").value_or("."), error);
    }
}

void StoredCampaign::read_settings(const Settings& given) {
    const Facts& identity = description_.identity;
    const auto put = [&](std::string_view name, const std::optional<std::string>& value) {
        if (value && !value->empty()) {
            settings_.replace(name, *value);
        }
    };
    for (const char* name :
         {"backend", "board", "timeout-factor", key::counters, key::observe, key::observe_timing,
          key::idle_limit, key::manifestation_limit, key::early_switch}) {
        put(name, find_fact(identity, name));
    }
    for (const char* name : {"env", "detect", "corrected", "gem5-arg", "until", "output-var"}) {
        settings_.put(*find_option(in_run, name), numbered(identity, std::string(name) + "."));
    }
    for (const char* name : {"stdin", "sysroot", "gem5"}) {
        put(name,
            given.has(name) ? absolute(given.text(name)) : find_fact(description_.notes, name));
    }
    if (!is_embedded() && !given.has("gem5")) {
        throw InputError(path_ + " was made with gem5; name that gem5 with --gem5");
    }
    if (const std::string figures = find_fact(description_.notes, "set").value_or("");
        !figures.empty()) {
        const std::vector<std::string_view> lines = split(figures, '\n');
        settings_.put(*find_option(in_run, "set"), {lines.begin(), lines.end()});
    }
    const std::optional<std::string> script = find_fact(identity, "machine.script");
    put(script ? "gem5-config" : "machine", find_fact(identity, key::machine));
    if (const auto program = find_fact(identity, key::program); program && program != script) {
        settings_.program = numbered(identity, key::argument_prefix);
        settings_.program.insert(settings_.program.begin(), *program);
    }
    // With a changed input, the run might never end.
    const std::uint64_t length = parse_integer(find_fact(identity, key::instructions).value_or(""),
                                               "the golden run's length");
    put("max-instructions", std::to_string((2 * length) + 1));
}

void StoredCampaign::require_same(
    const std::function<const campaign::GoldenRun&()>& make_golden_run) const {
    const campaign::GoldenRun* golden = nullptr;
    try {
        golden = &make_golden_run();
    } catch (const InputError&) {
        if (is_embedded()) {
            require_same_inputs(
                embedded::inputs_read(workload_of(settings_), machine_of(settings_)), false);
        }
        throw;
    }
    require_same_inputs(golden->inputs, true);
    using fault::Clock;
    const auto has = [&](const char* name) { return find_fact(description_.identity, name); };
    const Clock untimed = has(key::nanoseconds) ? Clock::time : Clock::instruction;
    for (const auto& [name, value] : facts_of(*golden, has(key::cycles) ? Clock::cycle : untimed)) {
        if (const auto before = find_fact(description_.identity, name); before != value) {
            throw InputError(
                fmt::format("the golden run is not that of {} ({} was {}, is now {}); "
                            "use the simulator that made it, or run the campaign again",
                            path_, name, before.value_or("unset"), value));
        }
    }
}

/// A change makes a program read other files, so those come last.
void StoredCampaign::require_same_inputs(const std::vector<campaign::InputDigest>& inputs,
                                         bool are_all) const {
    const auto refuse = [&](const std::string& name, std::string_view what) {
        if (name == "/proc/self/exe" || name == "<working folder>") {
            throw InputError(fmt::format(
                "the program has moved since the campaign in {} ran, and it reads its own path, as "
                "a static one does; put it back into {}",
                path_, find_fact(description_.notes, "folder").value_or("its folder")));
        }
        throw InputError(fmt::format(
            "{} {} since the campaign in {} ran; {}",
            name == "<program>" ? settings_.program.at(0) : name, what, path_,
            name == "<stdin>"
                ? "feed it the same bytes in the same way, or name the file with --stdin"
                : "put the original back, or name a folder that has it with --folder"));
    };
    for (const auto& [name, digest] : inputs) {
        if (find_fact(description_.identity, std::string(input_prefix) + name).value_or(digest) !=
            digest) {
            refuse(name, "has changed");
        }
    }
    for (const auto& [fact, digest] : description_.identity) {
        const std::string name = fact.substr(std::min(fact.size(), input_prefix.size()));
        if (std::error_code error;
            fact.starts_with(input_prefix) && !name.starts_with('<') &&
            std::ranges::count(inputs, name, &campaign::InputDigest::name) == 0 &&
            !fs::exists(name, error)) {
            refuse(name, "has gone");
        }
    }
    for (const auto& [name, digest] : inputs) {
        if (are_all && !find_fact(description_.identity, std::string(input_prefix) + name)) {
            refuse(name, "has come to be read");
        }
    }
}

} // namespace upset::cli
