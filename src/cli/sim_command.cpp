#include "cli/commands.hpp"
#include "cli/files.hpp"
#include "cli/subject.hpp"
#include "report/formats.hpp"

#include <ostream>

namespace upset::cli {
namespace {

int exit_status_of(const campaign::RunResult& result) {
    switch (result.ending) {
    case campaign::Ending::exit: return result.code;
    case campaign::Ending::signal: return 128 + result.code;
    case campaign::Ending::detector: return 123;
    case campaign::Ending::time_limit:
    case campaign::Ending::output_limit: return 124; // as timeout(1) gives
    default: break;
    }
    return 125;
}

} // namespace

int sim_command(Settings& settings) {
    const std::optional<std::string> stats = settings.text("stats");
    if (stats) {
        check_output_file(*stats);
    }
    const embedded::SingleRun run{faults_of(settings), settings.text("files"), stats.has_value()};
    const campaign::Workload workload = workload_of(settings);
    const embedded::SingleRunResult done = embedded::simulate(workload, machine_of(settings), run);
    if (!done.remark.empty()) {
        tell(done.remark);
    }
    if (!run.faults.empty() && !done.result.injected) {
        tell("not-injected: no fault's trigger fired on a site that existed");
    }
    if (stats) {
        write_output(stats, [&](std::ostream& out) {
            out << report::run_statistics_as_json(done.instructions, done.cycles, done.counters,
                                                  done.figures);
        });
    }
    return exit_status_of(done.result);
}

} // namespace upset::cli
