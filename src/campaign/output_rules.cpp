#include "campaign/output_rules.hpp"

#include "campaign/digest.hpp"
#include "common/text.hpp"

#include <fmt/core.h>
#include <fnmatch.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace upset::campaign {
namespace {

/// The streams go by `stdout` and `stderr` too, which need no quotes in a shell.
bool fits(std::string_view pattern, const std::string& name) {
    pattern.remove_prefix(pattern.starts_with("./") ? 2 : 0);
    const std::string text(pattern);
    return text == name || "<" + text + ">" == name || fnmatch(text.c_str(), name.c_str(), 0) == 0;
}

std::string digest_of_program(const std::string& path) {
    std::ifstream file(path, std::ios::binary);
    if (std::error_code error; !std::filesystem::is_regular_file(path, error) || !file ||
                               access(path.c_str(), X_OK) != 0) {
        throw InputError("--score " + in_quotes(path) +
                         " is no executable file; give the path of one, such as a script with a #! "
                         "line after chmod +x");
    }
    std::ostringstream bytes;
    bytes << file.rdbuf();
    return digest_to_string(digest(bytes.view()));
}

} // namespace

bool OutputRules::counts(const std::string& output_name) const {
    const auto names_it = [&](const std::string& pattern) { return fits(pattern, output_name); };
    return (only_output.empty() || std::ranges::any_of(only_output, names_it)) &&
           std::ranges::none_of(ignore_output, names_it);
}

void OutputRules::check_names(const std::vector<Output>& golden) const {
    std::vector<std::string> names;
    std::ranges::transform(golden, std::back_inserter(names), &Output::name);
    for (const auto* patterns : {&only_output, &ignore_output}) {
        for (const std::string& pattern : *patterns) {
            if (std::ranges::none_of(names,
                                     [&](const auto& name) { return fits(pattern, name); })) {
                names.resize(std::min<std::size_t>(names.size(), 12));
                throw InputError(fmt::format("the golden run has no output {}; name one of {}",
                                             in_quotes(pattern), join(names, ", ")));
            }
        }
    }
    if (!names.empty() &&
        std::ranges::none_of(names, [&](const auto& name) { return counts(name); })) {
        throw InputError("--ignore-output leaves no output that counts; ignore less");
    }
}

Facts facts_of(const OutputRules& rules) {
    Facts facts;
    for (const auto& [name, list] : {std::pair("only-output", &rules.only_output),
                                     std::pair("ignore-output", &rules.ignore_output),
                                     std::pair("ignore-lines", &rules.ignore_lines)}) {
        for (std::size_t index = 0; index < list->size(); ++index) {
            facts.emplace_back(fmt::format("{}{}.{}", rule_prefix, name, index + 1),
                               (*list)[index]);
        }
    }
    for (const auto& [name, number] :
         {std::pair("relative-tolerance", rules.relative_tolerance),
          std::pair("absolute-tolerance", rules.absolute_tolerance),
          std::pair("min-score", rules.min_score), std::pair("max-score", rules.max_score)}) {
        if (number) {
            facts.emplace_back(fmt::format("{}{}", rule_prefix, name), fmt::format("{}", *number));
        }
    }
    if (rules.score) {
        facts.emplace_back(fmt::format("{}score", rule_prefix),
                           std::filesystem::path(*rules.score).filename().string() + " " +
                               digest_of_program(*rules.score));
    }
    return facts;
}

} // namespace upset::campaign
