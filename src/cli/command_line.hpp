// Turns the arguments into a command and its settings.
#pragma once

#include "cli/commands.hpp"

namespace upset::cli {

struct Invocation {
    const Command* command;
    Settings settings;
};

/// Nothing, once it has printed the help or the version that was asked for. Throws InputError.
std::optional<Invocation> parse_command_line(std::vector<std::string> arguments);

} // namespace upset::cli
