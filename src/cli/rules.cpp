#include "cli/rules.hpp"

#include "campaign/scorer.hpp"
#include "campaign/text_comparison.hpp"
#include "common/numbers.hpp"
#include "common/text.hpp"

#include <filesystem>

namespace upset::cli {
namespace {

std::optional<double> score_in(const Settings& settings, const std::string& name) {
    const std::optional<std::string> text = settings.text(name);
    const std::optional<double> score = text ? campaign::parse_score(*text) : std::nullopt;
    if (text && !score) {
        throw InputError("--" + name + " " + in_quotes(*text) +
                         " is no number; write it like 30 or -0.5");
    }
    return score;
}

} // namespace

campaign::OutputRules rules_of(const Settings& settings, campaign::Observer observer) {
    campaign::OutputRules rules;
    rules.only_output = settings.list("only-output");
    rules.ignore_output = settings.list("ignore-output");
    rules.ignore_lines = settings.list("ignore-lines");
    if (const auto text = settings.text("relative-tolerance")) {
        rules.relative_tolerance = parse_share(*text, "--relative-tolerance");
    }
    if (const auto text = settings.text("absolute-tolerance")) {
        rules.absolute_tolerance = parse_real(*text, "--absolute-tolerance");
    }
    if (const auto path = settings.text("score")) {
        rules.score = std::filesystem::absolute(*path).lexically_normal();
    }
    rules.min_score = score_in(settings, "min-score");
    rules.max_score = score_in(settings, "max-score");
    if (rules.score.has_value() != (rules.min_score || rules.max_score)) {
        throw InputError("a score needs both a program and a limit; give --score with --min-score "
                         "or --max-score");
    }
    if (!campaign::facts_of(rules).empty() && observer != campaign::Observer::output) {
        throw InputError("--observe program-flow looks at no output; leave out the rules for it");
    }
    const campaign::TextComparison compiles_the_patterns(rules);
    return rules;
}

} // namespace upset::cli
