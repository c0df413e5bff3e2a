// `upset replay`: makes one run of a campaign again, tells its story, and may hand it to GDB.
#include "campaign/record.hpp"
#include "cli/backends.hpp"
#include "cli/commands.hpp"
#include "cli/files.hpp"
#include "cli/stored_campaign.hpp"
#include "cli/story.hpp"
#include "cli/subject.hpp"
#include "common/numbers.hpp"
#include "fault/syntax.hpp"
#include "gdb/connection.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <fstream>
#include <sstream>

namespace upset::cli {
namespace {

namespace fs = std::filesystem;

/// One that the database lacks is read from the disk, unless it was edited after the build.
SourceReader source_reader(const store::RunLookup& lookup, const std::string& program) {
    return [&lookup, program](const std::string& file) -> std::optional<std::string> {
        std::error_code error;
        if (auto kept = lookup.source(file);
            kept || !fs::is_regular_file(file, error) ||
            fs::last_write_time(file, error) > fs::last_write_time(program, error)) {
            return kept;
        }
        std::ostringstream text;
        text << std::ifstream(file, std::ios::binary).rdbuf();
        return text.str();
    };
}

campaign::FaultList faults_in(const store::KeptRun& run) {
    return run.faults.empty() ? campaign::FaultList() : fault::parse_faults(run.faults);
}

void print(const std::string& text) {
    write_output(std::nullopt, [&](std::ostream& out) { out << text; });
}

void replay_on_gem5(const StoredCampaign& stored, const store::RunLookup& lookup,
                    const store::KeptRun& run) {
    const campaign::Workload workload = workload_of(stored.settings());
    const auto backend = backend_of(stored.settings(), workload).backend;
    stored.require_same([&]() -> const campaign::GoldenRun& { return backend->golden(); });
    const std::vector<campaign::FaultList> runs{faults_in(run)};
    embedded::Story story;
    if (!runs.front().empty()) {
        const auto batch = backend->prepare(runs, 1);
        for (std::size_t task = 0; task < batch->tasks(); ++task) {
            batch->run(task, 0, [&](std::size_t, campaign::RunResult result) {
                story.result = std::move(result);
            });
        }
    }
    run.require_repeated_by(campaign::Recorder(backend->golden()).record(story.result));
    if (story.result.pc) {
        story.end = {story.result.epochs.end.value_or(0), *story.result.pc, "", {}};
    }
    print(story_as_text(
        run, story, backend->golden(), backend->catalog(),
        source_reader(lookup, workload.command.empty() ? "" : workload.command.front())));
}

void replay_on_embedded(const StoredCampaign& stored, const store::RunLookup& lookup,
                        const store::KeptRun& run, std::optional<gdb::Listener>& listener) {
    const campaign::Workload workload = workload_of(stored.settings());
    std::optional<embedded::Replay> replay;
    stored.require_same([&]() -> const campaign::GoldenRun& {
        return replay.emplace(workload, machine_of(stored.settings())).golden();
    });
    const campaign::FaultList faults = faults_in(run);
    const embedded::Story story = replay.value().tell(faults, run.first_access);
    const bool was_whole =
        workload.observer == campaign::Observer::output && workload.lossy == campaign::LossyModes{};
    if (was_whole) {
        run.require_repeated_by(campaign::Recorder(replay.value().golden()).record(story.result));
    }
    print(story_as_text(run, story, replay.value().golden(), &replay.value().catalog(),
                        source_reader(lookup, workload.command.front())) +
          (was_whole
               ? ""
               : "\nThis is the whole run, which the campaign's options may have cut short\n"));
    if (listener) {
        std::vector<std::string> command{
            "gdb-multiarch", "-ex", fmt::format("target remote 127.0.0.1:{}", listener->port()),
            fs::absolute(workload.command.front()).lexically_normal()};
        if (!stored.settings().has("board")) {
            command.insert(command.begin() + 1,
                           {"-iex", "set sysroot " + fs::absolute(workload.sysroot).string()});
        }
        tell("waiting for " + as_shell_words(command));
        gdb::Connection connection(listener->accept());
        replay.value().debug(faults, story.result.epochs.injection.value_or(0), connection);
    }
}

} // namespace

int replay_command(Settings& settings) {
    if (settings.operands.size() != 2) {
        throw InputError(
            "replay takes a database and a run's number; give both, as in qsort.db 17");
    }
    const std::uint64_t number = parse_integer(settings.operands[1], "the run");
    const auto port = settings.integer("gdb", 0, UINT16_MAX);
    const StoredCampaign stored(settings);
    const store::RunLookup lookup(stored.path());
    const store::KeptRun run = lookup.run(number);
    if (!stored.is_embedded()) {
        if (port) {
            throw InputError("--gdb is for the embedded back end; give the run's faults to `upset "
                             "run --fault` without --backend gem5, and replay that");
        }
        replay_on_gem5(stored, lookup, run);
        return 0;
    }
    std::optional<gdb::Listener> listener;
    if (port) {
        listener.emplace(static_cast<std::uint16_t>(*port));
    }
    replay_on_embedded(stored, lookup, run, listener);
    return 0;
}

} // namespace upset::cli
