#include "cli/reporting.hpp"

#include "cli/commands.hpp"
#include "cli/files.hpp"
#include "common/error.hpp"
#include "common/numbers.hpp"
#include "common/text.hpp"
#include "report/analysis/comparison.hpp"

#include <ostream>

namespace upset::cli {
namespace {

using campaign::Outcome;

report::Format format_of(const Settings& settings) {
    std::vector<std::string> names;
    names.reserve(report::formats.size());
    for (const report::Format& format : report::formats) {
        names.emplace_back(format.name);
    }
    return report::formats.at(settings.choice("format", names).value_or(0));
}

/// Nothing stands for all failures together.
std::optional<Outcome> failure_named(std::string_view text, const std::string& option) {
    const std::string name = lower_case(trim(text));
    std::vector<std::string> names;
    for (const campaign::OutcomeInfo& info : campaign::outcomes) {
        if (report::is_failure(info.outcome)) {
            if (info.name == name) {
                return info.outcome;
            }
            names.emplace_back(info.name);
        }
    }
    if (name != "failures") {
        throw InputError(option + " knows no failure " + in_quotes(text) + "; use one of " +
                         join(names, ", ") + ", or failures for all of them");
    }
    return std::nullopt;
}

report::Wishes wishes_of(const Settings& settings, const report::Format& format) {
    report::Wishes wishes;
    if (const auto rate = settings.text("fit-per-mbit")) {
        wishes.fit_per_mbit = parse_real(*rate, "--fit-per-mbit");
    }
    wishes.detect_within = settings.text("detect-within");
    wishes.tolerance = tolerance_of(settings);
    bool ranks_by_all = false;
    for (const std::string& name : settings.names("rank-by")) {
        const std::optional<Outcome> outcome = failure_named(name, "--rank-by");
        ranks_by_all = ranks_by_all || !outcome;
        wishes.rank_by.push_back(outcome.value_or(Outcome::sdc));
    }
    if (ranks_by_all) {
        wishes.rank_by.clear();
    }
    wishes.lists_runs = format.render == &report::as_html;
    wishes.details = settings.flag("details") || settings.has("rank-by") || wishes.lists_runs;
    wishes.predict = settings.flag("predict");
    return wishes;
}

} // namespace

std::optional<double> tolerance_of(const Settings& settings) {
    const std::optional<std::string> text = settings.text("tolerance");
    return text ? std::optional(parse_share(*text, "--tolerance")) : std::nullopt;
}

Reporter::Reporter(const Settings& settings)
    : format_(format_of(settings)), wishes_(wishes_of(settings, format_)) {
    for (const auto& [name, rate] : settings.assignments("max-rate")) {
        const std::optional<Outcome> outcome = failure_named(name, "--max-rate");
        // The command line's come last, and win over a file's.
        std::erase_if(limits_, [&](const auto& limit) { return limit.outcome == outcome; });
        limits_.push_back({outcome, parse_share(rate, "--max-rate " + name)});
    }
}

report::Report Reporter::read(const std::vector<std::string>& databases) const {
    report::Report report;
    for (const std::string& database : databases) {
        report.campaigns.push_back(report::analyse(database, wishes_));
    }
    report::tell_labels_apart(report.campaigns);
    return report;
}

void Reporter::write(const report::Report& report, const std::optional<std::string>& output) const {
    const std::string text = format_.render(report);
    write_output(output, [&](std::ostream& out) { out << text; });
}

int Reporter::print(const std::vector<std::string>& databases,
                    const std::optional<std::string>& output) const {
    const report::Report report = read(databases);
    write(report, output);
    int status = 0;
    for (const report::Summary& summary : report.campaigns) {
        for (const std::string& breach : report::breaches_of(summary, limits_)) {
            tell(summary.database + " fails --max-rate: " + breach);
            status = 1;
        }
    }
    return status;
}

void Reporter::print_comparison(const std::vector<std::string>& databases,
                                const std::optional<std::string>& output) const {
    report::Report report = read(databases);
    report.comparison = report::compare(report.campaigns);
    write(report, output);
}

int report_command(Settings& settings) {
    if (settings.operands.empty()) {
        throw InputError("no database given; name a file that `upset run` wrote");
    }
    return Reporter(settings).print(settings.operands, settings.text("output"));
}

int compare_command(Settings& settings) {
    if (settings.operands.size() < 2) {
        throw InputError("compare takes two databases or more; name the baseline's first");
    }
    Reporter(settings).print_comparison(settings.operands, settings.text("output"));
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
