#include "cli/sweep.hpp"

#include "common/error.hpp"
#include "common/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace upset::cli {
namespace {

constexpr std::size_t most_variants = 1000;

/// An option that both give, or `command`. `--set` and `--env` add up, unless they name one key.
std::optional<std::string> clash_of(const Settings& first, const Settings& second,
                                    bool with_rivals) {
    if (!first.program.empty() && !second.program.empty()) {
        return "command";
    }
    for (const Option& option : options()) {
        if (!first.has(option.name)) {
            continue;
        }
        if (option.value == Value::assignments) {
            const auto others = second.assignments(option.name);
            for (const auto& [key, value] : first.assignments(option.name)) {
                if (std::ranges::count(others, key, &std::pair<std::string, std::string>::first) !=
                    0) {
                    return fmt::format("{}.{}", option.name, key);
                }
            }
        } else if (std::ranges::any_of(options(), [&](const Option& other) {
                       return second.has(other.name) &&
                              (other.name == option.name ||
                               (with_rivals && are_rivals(option.name, other.name)));
                   })) {
            return std::string(option.name);
        }
    }
    return std::nullopt;
}

Variant joined(Variant variant, const Choice& choice) {
    if (const auto clash = clash_of(variant.settings, choice.settings, true)) {
        throw InputError(
            fmt::format("the sweep's choices {} and {} both decide {}; keep it on one axis",
                        in_quotes(variant.name), in_quotes(choice.name), in_quotes(*clash)));
    }
    variant.name += (variant.name.empty() ? "" : "-") + choice.name;
    variant.settings.fill_from(choice.settings);
    return variant;
}

} // namespace

std::vector<Variant> variants_of(const Settings& command_line, const CampaignFile& file) {
    std::vector<Variant> variants{{"", Settings(in_run)}};
    for (const std::vector<Choice>& axis : file.axes) {
        if (variants.size() * axis.size() > most_variants) {
            throw InputError(
                fmt::format("the sweep has more than {} campaigns; split it", most_variants));
        }
        std::vector<Variant> longer;
        for (const Variant& variant : variants) {
            for (const Choice& choice : axis) {
                longer.push_back(joined(variant, choice));
            }
        }
        variants = std::move(longer);
    }
    std::set<std::string> names;
    for (Variant& variant : variants) {
        if (!names.insert(lower_case(variant.name)).second) {
            throw InputError("the sweep has two campaigns named " + in_quotes(variant.name) +
                             "; rename a choice");
        }
        if (const auto clash = clash_of(command_line, variant.settings, false)) {
            throw InputError("the command line gives " + in_quotes(*clash) +
                             ", which the sweep varies; leave it out");
        }
        Settings whole = command_line;
        whole.fill_from(variant.settings);
        whole.fill_from(file.settings);
        variant.settings = std::move(whole);
    }
    return variants;
}

} // namespace upset::cli
