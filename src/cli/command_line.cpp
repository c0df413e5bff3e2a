#include "cli/command_line.hpp"

#include "common/error.hpp"
#include "common/text.hpp"
#include "report/terminal.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <algorithm>
#include <iostream>

namespace upset::cli {
namespace {

std::string overview() {
    std::vector<std::vector<std::string>> rows;
    rows.reserve(commands.size());
    for (const Command& command : commands) {
        rows.push_back({"  " + std::string(command.name), std::string(command.help)});
    }
    return "upset injects hardware faults into a RISC-V program, and tells what fails.\n\n"
           "Usage: upset COMMAND [options]\n\n" +
           report::table("ll", rows) +
           "\nTo start:  upset run -- ./program input.dat\n"
           "Options:   upset COMMAND --help\n";
}

const Command& find_command(std::string_view name) {
    const auto* command = std::ranges::find(commands, name, &Command::name);
    if (command == commands.end()) {
        throw InputError(
            (name.empty() ? "no command given" : "unknown command " + in_quotes(name)) +
            "; `upset --help` lists them, and `upset run -- PROGRAM` is the main one");
    }
    return *command;
}

class HelpFormatter : public CLI::Formatter {
public:
    explicit HelpFormatter(const Command& command) : command_(&command) { column_width(30); }

    std::string make_usage(const CLI::App* app, std::string /*name*/) const override {
        return "\nUsage: " + app->get_name() + " " + std::string(command_->usage) + "\n";
    }
    std::string make_option_opts(const CLI::Option* option) const override {
        return " " + option->get_type_name();
    }

private:
    const Command* command_;
};

CLI::Option* declare(CLI::App& app, const Option& option) {
    const std::string names =
        (option.letter.empty() ? "" : "-" + std::string(option.letter) + ",") + "--" +
        std::string(option.name);
    const std::string help(option.help);
    CLI::Option* declared = option.value == Value::flag
                                ? app.add_flag(names, help)
                                : app.add_option(names, CLI::callback_t{}, help);
    return declared->type_name(std::string(option.placeholder))
        ->group(std::string(option.section))
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

std::optional<Settings> parse_options(const Command& command, std::vector<std::string> words) {
    CLI::App app(std::string(command.help), "upset " + std::string(command.name));
    app.formatter(std::make_shared<HelpFormatter>(command))->allow_extras();
    std::vector<std::pair<const Option*, const CLI::Option*>> declared;
    for (const Option& option : options()) {
        if ((option.commands & command.bit) != 0) {
            declared.emplace_back(&option, declare(app, option));
        }
    }
    const std::string remedy = "; see `" + app.get_name() + " --help`";
    try {
        std::ranges::reverse(words);
        app.parse(words);
    } catch (const CLI::CallForHelp&) {
        std::cout << app.help();
        return std::nullopt;
    } catch (const CLI::ParseError& error) {
        throw InputError(error.what() + remedy);
    }

    Settings settings(command.bit);
    settings.operands = app.remaining();
    for (const std::string& word : settings.operands) {
        if (word.starts_with('-')) {
            throw InputError("unknown option " + in_quotes(word) + remedy +
                             (command.takes_program ? ", and put the program's own after --" : ""));
        }
    }
    for (const auto& [option, parsed] : declared) {
        std::vector<std::string> values = parsed->results();
        if (option->value == Value::flag && !values.empty() && values.back() != "true" &&
            values.back() != "false") {
            throw InputError("--" + std::string(option->name) +
                             " is a switch; give it alone, or with =false");
        }
        settings.put(*option, std::move(values));
    }
    settings.check_rivals();
    return settings;
}

} // namespace

std::optional<Invocation> parse_command_line(std::vector<std::string> arguments) {
    const std::string first = arguments.empty() ? "" : arguments.front();
    if (first == "--help" || first == "-h" || first == "help") {
        std::cout << overview();
        return std::nullopt;
    }
    if (first == "--version") {
        std::cout << "upset " UPSET_VERSION "\n";
        return std::nullopt;
    }
    const Command& command = find_command(first);
    const auto dashes = std::ranges::find(arguments, "--");
    std::optional<Settings> settings = parse_options(command, {arguments.begin() + 1, dashes});
    if (!settings) {
        return std::nullopt;
    }
    if (dashes != arguments.end()) {
        auto& rest = command.takes_program ? settings->program : settings->operands;
        rest.insert(rest.end(), dashes + 1, arguments.end());
    }
    return Invocation{&command, std::move(*settings)};
}

} // namespace upset::cli
