#include "cli/reporting.hpp"

#include "cli/commands.hpp"
#include "cli/files.hpp"
#include "common/error.hpp"
#include "common/numbers.hpp"
#include "report/formats.hpp"

#include <ostream>

namespace upset::cli {

Reporter reporter_of(const Settings& settings) {
    std::vector<std::string> names;
    names.reserve(report::formats.size());
    for (const report::Format& format : report::formats) {
        names.emplace_back(format.name);
    }
    const report::Format format = report::formats.at(settings.choice("format", names).value_or(0));
    std::optional<double> fit_per_mbit;
    if (const auto rate = settings.text("fit-per-mbit")) {
        fit_per_mbit = parse_real(*rate, "--fit-per-mbit");
    }
    return [format, fit_per_mbit](const std::vector<std::string>& databases) {
        std::vector<report::Summary> summaries;
        summaries.reserve(databases.size());
        for (const std::string& database : databases) {
            summaries.push_back(report::summarize(database, fit_per_mbit));
        }
        return format.render(summaries);
    };
}

int report_command(Settings& settings) {
    if (settings.operands.empty()) {
        throw InputError("no database given; name a file that `upset run` wrote");
    }
    const std::string text = reporter_of(settings)(settings.operands);
    write_output(settings.text("output"), [&](std::ostream& out) { out << text; });
    return 0;
}

int export_command(Settings& settings) {
    if (settings.operands.size() != 1) {
        throw InputError("export takes one database; name a file that `upset run` wrote");
    }
    const store::Results results(settings.operands.front());
    write_output(settings.text("output"),
                 [&](std::ostream& out) { report::write_csv(results, out); });
    return 0;
}

} // namespace upset::cli
