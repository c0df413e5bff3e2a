// The command line: parses the arguments, runs the command, and returns the exit status.
#pragma once

namespace upset::cli {

int run(int argc, char** argv);

} // namespace upset::cli
