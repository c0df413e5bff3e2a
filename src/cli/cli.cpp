#include "cli/cli.hpp"

#include "cli/command_line.hpp"
#include "cli/files.hpp"
#include "common/error.hpp"

namespace upset::cli {

int run(int argc, char** argv) {
    constexpr int failed = 1;
    constexpr int wrong_input = 2;
    try {
        auto invocation = parse_command_line({argv + 1, argv + argc});
        return invocation ? invocation->command->action(invocation->settings) : 0;
    } catch (const InputError& error) {
        tell(error.what());
        return wrong_input;
    } catch (const std::exception& error) {
        tell(std::string("failed: ") + error.what());
        return failed;
    }
}

} // namespace upset::cli
