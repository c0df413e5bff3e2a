#include "cli/settings.hpp"

#include "common/error.hpp"
#include "common/numbers.hpp"
#include "common/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace upset::cli {

void Settings::put(const Option& option, std::vector<std::string> values) {
    if (std::ranges::any_of(values, &std::string::empty)) {
        throw InputError(fmt::format("--{} has an empty value; give it {}, or leave it out",
                                     option.name, option.placeholder));
    }
    if (!values.empty() && !values_.try_emplace(option.name, std::move(values)).second) {
        throw InputError(
            fmt::format("{} and {} are the same key; keep one", option.letter, option.name));
    }
}

void Settings::replace(std::string_view name, std::string value) {
    values_[find_option(command_, name)->name] = {std::move(value)};
}

void Settings::check_rivals() const {
    for (const auto& first : values_) {
        for (const auto& second : values_) {
            if (are_rivals(first.first, second.first)) {
                throw InputError(fmt::format("--{} and --{} do not go together; leave one out",
                                             first.first, second.first));
            }
        }
    }
}

void Settings::fill_from(const Settings& file) {
    const auto own = values_;
    for (const auto& [name, values] : file.values_) {
        const auto rules_out = [key = name](const auto& given) {
            return are_rivals(given.first, key);
        };
        if (find_option(command_, name)->value == Value::assignments) {
            values_[name].insert(values_[name].begin(), values.begin(), values.end());
        } else if (std::ranges::none_of(own, rules_out)) {
            values_.try_emplace(name, values);
        }
    }
    if (program.empty()) {
        program = file.program;
    }
}

void Settings::change_paths(const std::function<std::string(const std::string&)>& change) {
    for (auto& [name, values] : values_) {
        if (find_option(command_, name)->takes_as_path(values.back())) {
            values.back() = change(values.back());
        }
    }
}

std::optional<std::string> Settings::text(std::string_view name) const {
    return has(name) ? std::optional(values_.at(name).back()) : std::nullopt;
}

std::vector<std::string> Settings::list(std::string_view name) const {
    return has(name) ? values_.at(name) : std::vector<std::string>{};
}

std::vector<std::string> Settings::names(std::string_view name) const {
    std::vector<std::string> all;
    for (const std::string& value : list(name)) {
        for (const std::string_view part : split(value, ',')) {
            if (part.empty()) {
                throw InputError(fmt::format("--{} {} has an empty name; remove the spare comma",
                                             name, in_quotes(value)));
            }
            all.emplace_back(part);
        }
    }
    return all;
}

std::vector<std::pair<std::string, std::string>>
Settings::assignments(std::string_view name) const {
    std::vector<std::pair<std::string, std::string>> all;
    for (const std::string& value : list(name)) {
        const std::size_t equals = value.find('=');
        if (equals == 0 || equals == std::string::npos) {
            throw InputError(fmt::format("--{} {} assigns nothing; write it as {}", name,
                                         in_quotes(value),
                                         find_option(command_, name)->placeholder));
        }
        all.emplace_back(value.substr(0, equals), value.substr(equals + 1));
    }
    return all;
}

std::optional<std::uint64_t> Settings::integer(std::string_view name, std::uint64_t lowest,
                                               std::uint64_t highest) const {
    if (!has(name)) {
        return std::nullopt;
    }
    const std::uint64_t value = parse_integer(*text(name), "--" + std::string(name));
    if (value < lowest || value > highest) {
        throw InputError(fmt::format("--{} {} is out of range; use at {} {}", name, value,
                                     value < lowest ? "least" : "most",
                                     value < lowest ? lowest : highest));
    }
    return value;
}

std::optional<std::size_t> Settings::choice(std::string_view name,
                                            const std::vector<std::string>& choices) const {
    if (!has(name)) {
        return std::nullopt;
    }
    const auto chosen = std::ranges::find(choices, lower_case(trim(*text(name))));
    if (chosen == choices.end()) {
        throw InputError(fmt::format("unknown --{} {}; use one of {}", name, in_quotes(*text(name)),
                                     join(choices, ", ")));
    }
    return chosen - choices.begin();
}

} // namespace upset::cli
