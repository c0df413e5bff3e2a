#include "cli/campaign_run.hpp"

#include "campaign/behaviour.hpp"
#include "campaign/catalog.hpp"
#include "campaign/digest.hpp"
#include "campaign/estimate.hpp"
#include "campaign/exhaustive_plan.hpp"
#include "campaign/fault_file.hpp"
#include "campaign/listed_plan.hpp"
#include "campaign/sampled_plan.hpp"
#include "campaign/stopwatch.hpp"
#include "cli/files.hpp"
#include "cli/interruption.hpp"
#include "cli/observation.hpp"
#include "cli/progress.hpp"
#include "cli/reporting.hpp"
#include "cli/rules.hpp"
#include "cli/stored_campaign.hpp"
#include "cli/subject.hpp"
#include "report/terminal.hpp"
#include "store/database.hpp"

#include <fmt/core.h>

namespace upset::cli {
namespace {

namespace fs = std::filesystem;
namespace key = campaign::key;
using campaign::Facts;

/// A changed program or option gives another name, so the default never refuses a campaign.
std::string default_name(const Facts& identity, campaign::Shard shard) {
    std::uint64_t digest = 0;
    for (const auto& [key, value] : identity) {
        digest = campaign::digest(value, campaign::digest(key, digest));
    }
    const fs::path program = *campaign::find_fact(identity, key::program);
    return fmt::format("{}-{:08x}{}.db", program.filename().string(), digest >> 32U,
                       suffix_of(shard));
}

void append(Facts& facts, const Facts& more) {
    facts.insert(facts.end(), more.begin(), more.end());
}

} // namespace

CampaignRun::CampaignRun(const Settings& settings, const std::stop_token& stop,
                         std::optional<std::string> variant)
    : workload_(workload_of(settings)), schedule_(schedule_of(settings)),
      size_(sample_size_of(settings)), output_(settings.text("output")),
      variant_(std::move(variant)), is_exhaustive_(settings.flag("exhaustive")) {
    workload_.stop = schedule_.stop = stop;
    schedule_.rules = rules_of(settings, workload_.observer);
    add_notes(settings);
    ChosenBackend chosen = backend_of(settings, workload_);
    backend_ = std::move(chosen.backend);
    const std::optional<Facts> stored = output_ ? store::stored_identity(*output_) : std::nullopt;

    Facts& identity = description_.identity;
    identity = campaign::facts_of(workload_);
    append(identity, configuration_facts(settings));
    append(identity, campaign::facts_of(schedule_.rules));
    append(identity, chosen.facts);
    choose_faults(settings, stored);
    if (stored) {
        store::require_same_campaign(*output_, campaign::without_golden_facts(*stored), identity);
    }
}

void CampaignRun::choose_faults(const Settings& settings, const std::optional<Facts>& stored) {
    if (settings.has("faults") || settings.has("fault")) {
        const std::optional<std::string> file = settings.text("faults");
        auto runs = file ? campaign::read_fault_file(*backend_, read_text_file(*file), *file)
                         : std::vector{campaign::listed_run(*backend_, faults_of(settings))};
        append(description_.identity, campaign::facts_of(runs));
        description_.notes.emplace_back(key::faults, "listed in " + file.value_or("the options"));
        plan_ = [all = std::move(runs)]() mutable { return campaign::listed_plan(std::move(all)); };
        return;
    }
    campaign::FaultModel model = model_of(settings, *backend_);
    if (stored && model.has_one_fault()) {
        // However its size is given now, a campaign goes on in the space in which it began.
        model.touched_only = campaign::find_fact(*stored, key::touched_only).has_value();
    }
    campaign::check_model(*backend_, model);
    append(description_.identity, campaign::facts_of(model));
    description_.notes.emplace_back(key::faults, campaign::in_words(model, backend_->clock()));
    plan_ = [&backend = *backend_, model, runs = size_.runs_per_target] {
        return model.exhaustive ? campaign::exhaustive_plan(backend, model)
                                : campaign::sampled_plan(backend, model, runs);
    };
}

void CampaignRun::add_notes(const Settings& settings) {
    Facts& notes = description_.notes;
    notes.emplace_back(key::confidence, fmt::format("{}", size_.confidence));
    if (const auto limit = settings.text("detect-within")) {
        const embedded::MachineChoice machine = machine_of(settings);
        campaign::parse_latency(*limit, machine.firmware.has_value());
        const bool has_watchdog = std::ranges::any_of(machine.settings, [](const auto& figure) {
            return figure.first.starts_with("board.watchdog.");
        });
        if (workload_.detectors.empty() && workload_.correctors.empty() && !has_watchdog) {
            throw InputError("--detect-within is a limit for detectors; name one with --detect");
        }
        notes.emplace_back(key::detect_within, *limit);
    }
    const std::optional<double> tolerance = tolerance_of(settings);
    if (settings.has("board")) {
        notes.emplace_back(key::tolerance,
                           fmt::format("{}", tolerance.value_or(campaign::default_tolerance)));
    } else if (tolerance) {
        throw InputError("--tolerance is for firmware; add --board, or leave it out");
    }
    if (variant_) {
        notes.emplace_back("variant", *variant_);
    }
    append(notes, notes_for_replay(settings, workload_));
}

void CampaignRun::run(const fs::path& folder, std::string& path) {
    Progress progress;
    progress.announce("golden run...");
    campaign::Stopwatch stopwatch;
    append(description_.identity, campaign::facts_of(backend_->golden(), backend_->clock()));
    if (variant_ && !workload_.stdin_file &&
        campaign::find_fact(description_.identity, "input.<stdin>")) {
        throw InputError("the program reads its standard input, which a sweep's campaigns cannot "
                         "share; name a file with --stdin");
    }
    const campaign::Plan plan = plan_();
    description_.targets = plan.targets;
    if (const campaign::Catalog* catalog = backend_->catalog()) {
        description_.notes.emplace_back(key::debug_information, catalog->debug_information());
    }
    description_.golden_seconds = stopwatch.lap();

    Interruption::defer();
    path = output_.value_or(folder / default_name(description_.identity, schedule_.shard));
    store::Database database(path, description_);
    schedule_.done = database.runs_done();
    const std::uint64_t pending = campaign::count_pending(plan, schedule_);
    if (is_exhaustive_ && pending != 0) {
        progress.announce("");
        tell(fmt::format("{} runs to make, which should take about {}",
                         report::with_commas(pending),
                         time_in_words(campaign::estimate_seconds(*backend_, plan, schedule_))));
    }
    progress.start(pending);
    campaign::execute(*backend_, plan, schedule_,
                      [&](std::span<const campaign::RunRecord> records) {
                          database.commit(records);
                          progress.advance(records.size());
                      });
    database.keep();
}

} // namespace upset::cli
