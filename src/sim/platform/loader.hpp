// Starts a program as `execve` does.
#pragma once

#include "sim/platform/call.hpp"
#include "sim/platform/process.hpp"

namespace upset::sim::os {

/// Maps the program, its loader and its stack, and sets the PC and the stack pointer.
void load_program(Call& call, const program::Program& program, const Launch& launch);

/// What the auxiliary vector tells about the program, besides what is the same for all.
struct LoadedAddresses {
    std::uint64_t headers = 0;
    std::uint64_t header_count = 0;
    std::uint64_t entry = 0;
    std::uint64_t loader = 0;
};

/// Writes the arguments, the environment and the auxiliary vector. Returns the stack pointer.
std::uint64_t write_initial_stack(Call& call, const Launch& launch, const LoadedAddresses& loaded);

} // namespace upset::sim::os
