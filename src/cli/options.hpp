// The table of options, from which both the command line and TOML files are read.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace upset::cli {

/// Bits of `Option::commands`.
enum CommandBit : std::uint8_t {
    in_run = 1,
    in_sim = 2,
    in_targets = 4,
    in_export = 8,
    in_report = 16,
    in_compare = 32,
    in_replay = 64,
    in_classify = 128,
};

enum class Value : std::uint8_t {
    flag,
    text,
    path,         ///< in a TOML file, relative to that file
    name_or_toml, ///< a path if it ends in `.toml`
    list,         ///< repeatable; the command line's list replaces the file's
    assignments,  ///< repeatable NAME=VALUE; the command line's follow the file's
};

struct Option {
    std::string_view section; ///< of the help
    std::string_view name;
    std::string_view letter;
    Value value;
    std::string_view placeholder;
    unsigned commands;
    std::string_view help;

    [[nodiscard]] bool is_repeatable() const {
        return value == Value::list || value == Value::assignments;
    }
    [[nodiscard]] bool takes_as_path(std::string_view text) const;
};

std::span<const Option> options();

/// By name or letter. Null if `command` has no such option.
const Option* find_option(CommandBit command, std::string_view name);

/// Whether two options answer the same question, so that only one can be given.
bool are_rivals(std::string_view first, std::string_view second);

bool is_toml_name(std::string_view text);

} // namespace upset::cli
