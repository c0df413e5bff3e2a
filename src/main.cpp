#include "cli/cli.hpp"

int main(int argc, char** argv) {
    return upset::cli::run(argc, argv);
}
