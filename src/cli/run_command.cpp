// `upset run`: checks all that is cheap to check, makes the golden run, then runs the plan.
#include "campaign/catalog.hpp"
#include "campaign/digest.hpp"
#include "campaign/estimate.hpp"
#include "campaign/exhaustive_plan.hpp"
#include "campaign/fault_file.hpp"
#include "campaign/listed_plan.hpp"
#include "campaign/sampled_plan.hpp"
#include "campaign/stopwatch.hpp"
#include "cli/backends.hpp"
#include "cli/commands.hpp"
#include "cli/files.hpp"
#include "cli/interruption.hpp"
#include "cli/observation.hpp"
#include "cli/progress.hpp"
#include "cli/reporting.hpp"
#include "cli/sampling.hpp"
#include "cli/subject.hpp"
#include "cli/toml_files.hpp"
#include "report/terminal.hpp"
#include "store/database.hpp"

#include <fmt/core.h>

#include <filesystem>

namespace upset::cli {
namespace {

namespace fs = std::filesystem;
using campaign::Facts;

/// Returns the folder in which we were started, as seen from the working folder afterwards.
fs::path add_campaign_file(Settings& settings) {
    if (settings.operands.empty() || !is_toml_name(settings.operands.front())) {
        return {};
    }
    const std::string file = settings.operands.front();
    settings.operands.erase(settings.operands.begin());
    const bool file_gives_program = settings.program.empty();
    settings.fill_from(read_campaign_file(file));
    const fs::path folder = fs::path(file).parent_path();
    if (!file_gives_program || folder.empty()) {
        return {};
    }
    // Only the program knows which of its arguments are paths, so it must run beside the file.
    fs::path start = fs::current_path();
    settings.change_paths([&](const std::string& path) { return (start / path).string(); });
    fs::current_path(folder);
    return start;
}

/// The faults of a campaign, checked, but not yet planned against the golden run.
struct FaultSource {
    Facts facts;
    std::string words;
    std::function<campaign::Plan()> plan;
};

FaultSource listed_faults(const Settings& settings, const campaign::Backend& backend) {
    const std::optional<std::string> file = settings.text("faults");
    auto runs = file ? campaign::read_fault_file(backend, read_text_file(*file), *file)
                     : std::vector{campaign::listed_run(backend, faults_of(settings))};
    FaultSource source{campaign::facts_of(runs), "listed in " + file.value_or("the options"), {}};
    source.plan = [all = std::move(runs)]() mutable {
        return campaign::listed_plan(std::move(all));
    };
    return source;
}

FaultSource sampled_faults(const Settings& settings, campaign::Backend& backend,
                           const std::optional<Facts>& stored, std::uint64_t runs_per_target) {
    campaign::FaultModel model = model_of(settings, backend);
    if (stored && model.has_one_fault()) {
        // However its size is given now, a campaign goes on in the space in which it began.
        model.touched_only = campaign::find_fact(*stored, campaign::key::touched_only).has_value();
    }
    campaign::check_model(backend, model);
    return {campaign::facts_of(model), campaign::in_words(model, backend.clock()),
            [&backend, model, runs_per_target] {
                return model.exhaustive ? campaign::exhaustive_plan(backend, model)
                                        : campaign::sampled_plan(backend, model, runs_per_target);
            }};
}

/// A changed program or option gives another name, so the default never refuses a campaign.
std::string default_name(const Facts& identity, campaign::Shard shard) {
    std::uint64_t digest = 0;
    for (const auto& [key, value] : identity) {
        digest = campaign::digest(value, campaign::digest(key, digest));
    }
    const fs::path program = *campaign::find_fact(identity, campaign::key::program);
    return fmt::format("{}-{:08x}{}.db", program.filename().string(), digest >> 32U,
                       shard.count == 1 ? "" : fmt::format("-{}of{}", shard.index, shard.count));
}

void append(Facts& facts, const Facts& more) {
    facts.insert(facts.end(), more.begin(), more.end());
}

/// Sets `path` once the database is open.
void run_campaign(const Settings& settings, const fs::path& start, const std::stop_token& stop,
                  std::string& path) {
    campaign::Workload workload = workload_of(settings);
    campaign::Schedule schedule = schedule_of(settings);
    workload.stop = schedule.stop = stop;
    const SampleSize size = sample_size_of(settings);
    const auto detect_within = settings.integer("detect-within", 0, INT64_MAX);
    if (detect_within && workload.detectors.empty() && workload.correctors.empty()) {
        throw InputError("--detect-within is a limit for detectors; name one with --detect");
    }
    const std::optional<std::string> output = settings.text("output");
    const auto [backend, backend_facts] = backend_of(settings, workload);
    const std::optional<Facts> stored = output ? store::stored_identity(*output) : std::nullopt;
    const FaultSource source =
        settings.has("faults") || settings.has("fault")
            ? listed_faults(settings, *backend)
            : sampled_faults(settings, *backend, stored, size.runs_per_target);

    campaign::Description description;
    description.identity = campaign::facts_of(workload);
    append(description.identity, configuration_facts(settings));
    append(description.identity, backend_facts);
    append(description.identity, source.facts);
    if (stored) {
        store::require_same_campaign(*output, campaign::without_golden_facts(*stored),
                                     description.identity);
    }

    Progress progress;
    progress.announce("golden run...");
    campaign::Stopwatch stopwatch;
    append(description.identity, campaign::facts_of(backend->golden(), backend->clock()));
    const campaign::Plan plan = source.plan();
    description.targets = plan.targets;
    description.notes = {{campaign::key::confidence, fmt::format("{}", size.confidence)},
                         {campaign::key::faults, source.words}};
    if (detect_within) {
        description.notes.emplace_back(campaign::key::detect_within,
                                       std::to_string(*detect_within));
    }
    if (const campaign::Catalog* catalog = backend->catalog()) {
        description.notes.emplace_back(campaign::key::debug_information,
                                       catalog->debug_information());
    }
    description.golden_seconds = stopwatch.lap();

    Interruption::defer();
    path = output.value_or(start / default_name(description.identity, schedule.shard));
    store::Database database(path, description);
    schedule.done = database.runs_done();
    const std::uint64_t pending = campaign::count_pending(plan, schedule);
    if (settings.flag("exhaustive") && pending != 0) {
        progress.announce("");
        tell(fmt::format("{} runs to make, which should take about {}",
                         report::with_commas(pending),
                         time_in_words(campaign::estimate_seconds(*backend, plan, schedule))));
    }
    progress.start(pending);
    campaign::execute(*backend, plan, schedule, [&](std::span<const campaign::RunRecord> records) {
        database.commit(records);
        progress.advance(records.size());
    });
    database.keep();
}

} // namespace

int run_command(Settings& settings) {
    const Interruption interruption;
    const fs::path start = add_campaign_file(settings);
    const Reporter reporter(settings);
    std::string path;
    try {
        run_campaign(settings, start, interruption.token(), path);
    } catch (const campaign::Interrupted&) {
        tell(fs::exists(path) ? "interrupted; the finished runs are in " + path +
                                    ", and the same command resumes"
                              : "interrupted before any run had finished");
        return Interruption::exit_status();
    }
    return reporter.print({path});
}

} // namespace upset::cli
