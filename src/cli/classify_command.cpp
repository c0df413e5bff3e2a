// `upset classify`: judges a campaign's runs by other rules for output.
#include "campaign/schedule.hpp"
#include "cli/backends.hpp"
#include "cli/commands.hpp"
#include "cli/files.hpp"
#include "cli/interruption.hpp"
#include "cli/progress.hpp"
#include "cli/reporting.hpp"
#include "cli/rules.hpp"
#include "cli/sampling.hpp"
#include "cli/stored_campaign.hpp"
#include "cli/subject.hpp"
#include "fault/syntax.hpp"
#include "store/rejudged_copy.hpp"
#include "store/run_lookup.hpp"

#include <filesystem>

namespace upset::cli {
namespace {

namespace fs = std::filesystem;

void rejudge(campaign::Backend& backend, const campaign::Schedule& schedule,
             store::RejudgedCopy& copy) {
    const campaign::GoldenRun& golden = backend.golden();
    const std::vector<store::KeptRun> runs =
        store::RunLookup(copy.path())
            .runs_to_judge(campaign::Recorder(golden).golden_digest(), golden.result.code);
    campaign::Plan plan;
    plan.runs = runs.size();
    plan.run = [&](std::uint64_t index) {
        return campaign::PlannedRun{runs[index].target, fault::parse_faults(runs[index].faults)};
    };
    Progress progress;
    progress.start(plan.runs);
    campaign::execute(backend, plan, schedule, [&](std::span<const campaign::RunRecord> records) {
        for (campaign::RunRecord record : records) {
            const store::KeptRun& kept = runs.at(record.run);
            kept.require_repeated_by(record);
            record.run = kept.run;
            copy.add(record);
        }
        progress.advance(records.size());
    });
    copy.finish();
}

} // namespace

int classify_command(Settings& settings) {
    const std::optional<std::string> output = settings.text("output");
    if (settings.operands.size() != 1 || !output) {
        throw InputError("classify takes one database, and writes another; give DB [rules] -o OUT");
    }
    const Interruption interruption;
    const Reporter reporter(settings);
    const fs::path start = fs::current_path();
    campaign::Schedule schedule = schedule_of(settings);
    schedule.rules = rules_of(settings, campaign::Observer::output);

    const StoredCampaign stored(settings);
    campaign::Workload workload = workload_of(stored.settings());
    if (workload.observer != campaign::Observer::output) {
        throw InputError(stored.path() + " observes the program flow, and has no output to judge; "
                                         "run the campaign without --observe");
    }
    workload.stop = schedule.stop = interruption.token();
    std::unique_ptr<campaign::Backend> backend;
    stored.require_same([&]() -> const campaign::GoldenRun& {
        backend = backend_of(stored.settings(), workload).backend;
        return backend->golden();
    });
    try {
        Interruption::defer();
        store::RejudgedCopy copy(stored.path(), start / *output,
                                 campaign::facts_of(schedule.rules));
        rejudge(*backend, schedule, copy);
    } catch (const campaign::Interrupted&) {
        tell("interrupted; nothing was written");
        return Interruption::exit_status();
    }
    fs::current_path(start);
    return reporter.print({*output});
}

} // namespace upset::cli
