// What the user asked for, as text, from the command line or a TOML file.
#pragma once

#include "cli/options.hpp"

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace upset::cli {

class Settings {
public:
    explicit Settings(CommandBit command) : command_(command) {}

    std::vector<std::string> operands; ///< the words before `--` that are no option
    std::vector<std::string> program;  ///< the words after it

    /// A flag's value is `true` or `false`.
    void put(const Option& option, std::vector<std::string> values);
    void replace(std::string_view name, std::string value);
    /// Throws InputError if two options are rivals.
    void check_rivals() const;
    /// Takes from `file` what these settings neither give nor rule out.
    void fill_from(const Settings& file);
    void change_paths(const std::function<std::string(const std::string&)>& change);

    [[nodiscard]] bool has(std::string_view name) const { return values_.contains(name); }
    [[nodiscard]] bool flag(std::string_view name) const { return text(name) == "true"; }
    [[nodiscard]] std::optional<std::string> text(std::string_view name) const;
    [[nodiscard]] std::vector<std::string> list(std::string_view name) const;
    /// A list whose values may each hold several names, between commas.
    [[nodiscard]] std::vector<std::string> names(std::string_view name) const;
    [[nodiscard]] std::vector<std::pair<std::string, std::string>>
    assignments(std::string_view name) const;
    [[nodiscard]] std::optional<std::uint64_t> integer(std::string_view name, std::uint64_t lowest,
                                                       std::uint64_t highest) const;
    /// The index of the value among `choices`.
    [[nodiscard]] std::optional<std::size_t> choice(std::string_view name,
                                                    const std::vector<std::string>& choices) const;

private:
    CommandBit command_;
    std::map<std::string_view, std::vector<std::string>> values_;
};

} // namespace upset::cli
