#include "cli/backends.hpp"
#include "cli/commands.hpp"
#include "cli/files.hpp"
#include "cli/subject.hpp"
#include "report/terminal.hpp"

#include <ostream>

namespace upset::cli {

int targets_command(Settings& settings) {
    const campaign::Workload workload = workload_of(settings);
    std::vector<std::vector<std::string>> rows{{"target", "bits", "default", "what it is"}};
    for (const campaign::TargetDescription& target :
         backend_of(settings, workload).backend->targets()) {
        rows.push_back({target.name, target.bits == 0 ? "" : report::with_commas(target.bits),
                        target.is_default ? "yes" : "", target.summary});
    }
    write_output(std::nullopt, [&](std::ostream& out) { out << report::table("lrll", rows); });
    return 0;
}

} // namespace upset::cli
