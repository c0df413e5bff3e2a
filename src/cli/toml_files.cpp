#include "cli/toml_files.hpp"

#include "cli/files.hpp"
#include "common/error.hpp"
#include "common/text.hpp"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <filesystem>

namespace upset::cli {
namespace {

using Figures = std::vector<std::pair<std::string, std::string>>;

toml::table parse(const std::string& path) {
    try {
        return toml::parse(read_text_file(path));
    } catch (const toml::parse_error& error) {
        throw InputError(fmt::format("{}:{}: not valid TOML ({}); write key = value, with text in "
                                     "straight quotes",
                                     path, error.source().begin.line, error.description()));
    }
}

/// Puts the file and line before the message of an InputError.
template <class Action>
void at_line(const std::string& path, const toml::key& key, const Action& action) {
    try {
        action();
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}:{}: {}", path, key.source().begin.line, error.what()));
    }
}

std::string scalar(const toml::node& node, std::string_view key) {
    if (const auto* text = node.as_string()) {
        return text->get();
    }
    if (const auto* integer = node.as_integer()) {
        return std::to_string(integer->get());
    }
    if (const auto* real = node.as_floating_point()) {
        return fmt::format("{}", real->get());
    }
    throw InputError(in_quotes(key) + " has a value of the wrong type; give one number or string");
}

void flatten(const toml::node& node, const std::string& key, Figures& figures) {
    if (const auto* table = node.as_table()) {
        for (const auto& [name, inner] : *table) {
            flatten(inner, (key.empty() ? "" : key + ".") + std::string(name.str()), figures);
        }
    } else {
        figures.emplace_back(key, scalar(node, key));
    }
}

std::vector<std::string> assignments_in(const toml::node& table) {
    Figures figures;
    flatten(table, "", figures);
    std::vector<std::string> assignments;
    for (auto& [key, value] : figures) {
        assignments.push_back(key.append("=").append(value));
    }
    return assignments;
}

/// A table stands for its `key=value` fields, as in `kind = {flip = 9, stuck0 = 1}`.
std::string item(const toml::node& node, std::string_view key) {
    return node.is_table() ? join(assignments_in(node), ",") : scalar(node, key);
}

std::vector<std::string> values_of(const Option& option, const toml::node& node) {
    if (option.value == Value::flag) {
        if (!node.is_boolean()) {
            throw InputError(in_quotes(option.name) + " is a switch; write true or false");
        }
        return {node.as_boolean()->get() ? "true" : "false"};
    }
    if (!option.is_repeatable()) {
        return {scalar(node, option.name)};
    }
    const auto* array = node.as_array();
    if (array == nullptr) {
        return option.value == Value::assignments && node.is_table()
                   ? assignments_in(node)
                   : std::vector{item(node, option.name)};
    }
    std::vector<std::string> values;
    for (const toml::node& element : *array) {
        values.push_back(item(element, option.name));
    }
    return values;
}

std::vector<std::string> command_in(const toml::node& node) {
    const auto* array = node.as_array();
    if (array == nullptr || array->empty()) {
        throw InputError(R"('command' is a list of words; write it like ["./qsort", "input.dat"])");
    }
    std::vector<std::string> words;
    for (const toml::node& word : *array) {
        // As a number, `1.10` or `0x10` would reach the program in another spelling.
        if (!word.is_string()) {
            throw InputError("a word of 'command' is not a string; put it in quotes");
        }
        words.push_back(word.as_string()->get());
    }
    return words;
}

[[noreturn]] void refuse_key(std::string_view key) {
    std::string likely = lower_case(key);
    std::ranges::replace(likely, '_', '-');
    if (find_option(in_run, likely) == nullptr && likely.ends_with('s')) {
        likely.pop_back();
    }
    throw InputError("unknown key " + in_quotes(key) +
                     (find_option(in_run, likely) != nullptr
                          ? "; write " + in_quotes(likely)
                          : "; use 'command' and the options that `upset run --help` lists"));
}

/// Leaves a key `sweep` to the caller.
Settings settings_in(const toml::table& table, const std::string& path) {
    Settings settings(in_run);
    for (const auto& entry : table) {
        at_line(path, entry.first, [&] {
            const std::string_view key = entry.first.str();
            if (key == "command") {
                settings.program = command_in(entry.second);
            } else if (const Option* option = find_option(in_run, key)) {
                settings.put(*option, values_of(*option, entry.second));
                settings.check_rivals();
            } else if (key != "sweep") {
                refuse_key(key);
            }
        });
    }
    const std::filesystem::path folder = std::filesystem::path(path).parent_path();
    settings.change_paths([&](const std::string& name) { return (folder / name).string(); });
    return settings;
}

using Entry = std::pair<const toml::key*, const toml::node*>;

/// The entries of a level of `sweep`, in the file's order.
std::vector<Entry> entries_in(const Entry& level, const std::string& path) {
    const toml::table* table = level.second->as_table();
    at_line(path, *level.first, [&] {
        if (table == nullptr || table->empty()) {
            throw InputError(in_quotes(level.first->str()) +
                             " lists no choices; give each a table "
                             "[sweep.AXIS.NAME], as in [sweep.machine.small]");
        }
    });
    std::vector<Entry> entries;
    for (const auto& [key, node] : *table) {
        entries.emplace_back(&key, &node);
    }
    std::ranges::sort(entries, {}, [](const Entry& entry) {
        return std::pair(entry.first->source().begin.line, entry.first->source().begin.column);
    });
    return entries;
}

Choice choice_in(const Entry& entry, const std::string& path) {
    const std::string name(entry.first->str());
    const toml::table* table = entry.second->as_table();
    at_line(path, *entry.first, [&] {
        if (table == nullptr) {
            throw InputError(in_quotes(name) + " belongs to no choice; put it under a table "
                                               "[sweep.AXIS.NAME], or above the first table");
        }
        if (name.empty() || name.front() == '.' || name.front() == '-' || name.size() > 64 ||
            std::ranges::any_of(
                name, [](unsigned char letter) { return letter < ' ' || letter == '/'; })) {
            throw InputError(in_quotes(name) +
                             " cannot name a file; use up to 64 letters, digits and _");
        }
        for (const char* key : {"sweep", "output", "o", "format", "fit-per-mbit", "max-rate",
                                "details", "rank-by", "predict", "shard"}) {
            if (table->contains(key)) {
                throw InputError(in_quotes(key) +
                                 " holds for a whole sweep; put it above the first table");
            }
        }
    });
    return {name, settings_in(*table, path)};
}

} // namespace

CampaignFile read_campaign_file(const std::string& path) {
    const toml::table table = parse(path);
    CampaignFile file{settings_in(table, path), {}};
    if (const auto sweep = table.find("sweep"); sweep != table.end()) {
        for (const Entry& axis : entries_in({&sweep->first, &sweep->second}, path)) {
            std::vector<Choice>& choices = file.axes.emplace_back();
            for (const Entry& choice : entries_in(axis, path)) {
                choices.push_back(choice_in(choice, path));
            }
        }
    }
    return file;
}

Figures read_figures_file(const std::string& path) {
    Figures figures;
    const toml::table table = parse(path);
    for (const auto& entry : table) {
        at_line(path, entry.first,
                [&] { flatten(entry.second, std::string(entry.first.str()), figures); });
    }
    return figures;
}

} // namespace upset::cli
