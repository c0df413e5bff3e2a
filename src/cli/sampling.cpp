#include "cli/sampling.hpp"

#include "common/error.hpp"
#include "common/numbers.hpp"
#include "common/text.hpp"
#include "fault/syntax.hpp"
#include "stats/sample_size.hpp"

#include <sched.h>

#include <algorithm>

namespace upset::cli {
namespace {

constexpr std::uint64_t any = std::numeric_limits<std::uint64_t>::max();
constexpr std::uint64_t max_runs_per_target = 100'000'000;
constexpr std::uint64_t max_workers = 1024;
constexpr std::size_t max_paired_sites = 64;

std::vector<std::string> fields_of(const std::vector<std::string>& targets,
                                   const campaign::Backend& backend) {
    std::vector<std::string> all;
    for (const std::string& target : targets) {
        for (std::string& field : backend.fields_of(target)) {
            if (std::ranges::count(all, field) == 0) {
                all.push_back(std::move(field));
            }
        }
    }
    if (std::ranges::none_of(all,
                             [](const std::string& name) { return name.starts_with("var:"); })) {
        throw InputError("--per-field applies to the program's data, and no target is that; name "
                         "some, as with --target var:NAME");
    }
    return all;
}

void read_places(const Settings& settings, const campaign::Backend& backend,
                 campaign::FaultModel& model) {
    model.targets = settings.names("target");
    model.pairs = settings.names("pairs");
    if (model.pairs.size() > max_paired_sites) {
        throw InputError("--pairs takes at most " + std::to_string(max_paired_sites) +
                         " sites; split the campaign");
    }
    if (model.targets.empty() && model.pairs.empty()) {
        for (const campaign::TargetDescription& target : backend.targets()) {
            if (target.is_default) {
                model.targets.push_back(target.name);
            }
        }
    }
    if (settings.flag("per-field")) {
        model.targets = fields_of(model.targets, backend);
    }
    model.class_first = settings.flag("class-first");
    model.valid_only = settings.flag("valid-only");
}

void read_moments(const Settings& settings, campaign::FaultModel& model) {
    if (const auto window = settings.text("window")) {
        model.window = campaign::parse_window(*window);
    }
    if (const auto at = settings.text("at")) {
        model.at = fault::parse_trigger(*at);
    }
    if (const auto probability = settings.text("probability")) {
        model.probability = parse_share(*probability, "--probability");
    }
    model.faults_per_run =
        settings.integer("faults-per-run", 1, campaign::max_faults_per_run).value_or(1);
}

void read_effect(const Settings& settings, fault::Clock sampling, campaign::FaultModel& model) {
    if (settings.has("kind")) {
        model.kinds = campaign::parse_kinds(join(settings.list("kind"), ","));
    }
    model.mask = settings.integer("mask", 0, any);
    if (model.mask == 0) {
        throw InputError("--mask 0 changes nothing; leave it out for a random mask");
    }
    model.bits = lower_case(settings.text("bits").value_or("")) == "random"
                     ? fault::random_bits
                     : static_cast<unsigned>(settings.integer("bits", 1, 64).value_or(1));
    model.bytes = settings.integer("bytes", 1, campaign::max_faults_per_run).value_or(1);
    const fault::Clock clock = model.at ? model.at->clock : sampling;
    if (const auto duration = settings.text("duration")) {
        model.duration = fault::parse_span(*duration, clock, "--duration");
    }
    if (const auto period = settings.text("period")) {
        model.period = fault::parse_span(*period, clock, "--period");
    }
}

std::optional<double> open_share(const Settings& settings, const std::string& name) {
    const auto text = settings.text(name);
    if (!text) {
        return std::nullopt;
    }
    const double share = parse_share(*text, "--" + name);
    if (share <= 0 || share >= 1) {
        throw InputError("--" + name + " " + *text +
                         " is out of range; use a percentage above 0% and below 100%, with its %");
    }
    return share;
}

/// Under a batch system or `taskset`, fewer than the machine has.
unsigned usable_cores() {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

campaign::Shard parse_shard(const std::string& text) {
    const std::vector<std::string_view> parts = split(text, '/');
    if (parts.size() == 2) {
        const campaign::Shard shard{parse_integer(parts[0], "--shard"),
                                    parse_integer(parts[1], "--shard")};
        if (shard.index < shard.count) {
            return shard;
        }
    }
    throw InputError("--shard " + in_quotes(text) +
                     " is no shard; write I/N with I from 0 to N-1, as in 0/4");
}

} // namespace

campaign::FaultModel model_of(const Settings& settings, const campaign::Backend& backend) {
    campaign::FaultModel model;
    model.seed = settings.integer("seed", 0, any).value_or(model.seed);
    read_places(settings, backend, model);
    read_moments(settings, model);
    read_effect(settings, backend.clock(), model);
    model.exhaustive = settings.flag("exhaustive");
    model.touched_only = model.has_one_fault() && !settings.has("runs") && !model.exhaustive;
    return model;
}

SampleSize sample_size_of(const Settings& settings) {
    struct Tier {
        double margin;
        double confidence;
    };
    constexpr std::array<Tier, 3> tiers{{{0.05, 0.95}, {0.05, 0.99}, {0.01, 0.99}}};
    const Tier tier = tiers.at(settings.choice("tier", {"low", "medium", "high"}).value_or(1));
    const double confidence = open_share(settings, "confidence").value_or(tier.confidence);
    const double margin = open_share(settings, "margin").value_or(tier.margin);
    const std::uint64_t runs = settings.integer("runs", 1, max_runs_per_target)
                                   .value_or(stats::sample_size(margin, confidence));
    if (runs > max_runs_per_target) {
        throw InputError("that margin takes " + std::to_string(runs) + " runs a target, and the " +
                         "limit is " + std::to_string(max_runs_per_target) + "; widen --margin");
    }
    return {runs, confidence};
}

campaign::Schedule schedule_of(const Settings& settings) {
    campaign::Schedule schedule;
    schedule.workers =
        static_cast<unsigned>(settings.integer("jobs", 1, max_workers).value_or(usable_cores()));
    if (const auto shard = settings.text("shard")) {
        schedule.shard = parse_shard(*shard);
    }
    if (const auto share = settings.text("verify")) {
        schedule.verified_share = parse_share(*share, "--verify");
    }
    return schedule;
}

} // namespace upset::cli
