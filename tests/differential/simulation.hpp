// A generated program, loaded into one of our machines.
#pragma once

#include "differential/transcript.hpp"
#include "sim/core/machine.hpp"

namespace upset::test {

inline void load(sim::Machine& machine, const std::vector<std::string>& command) {
    const auto host = std::make_shared<sim::HostFiles>(sim::HostFiles::Options{"", "/dev/null"});
    machine.load(program::Program::read(command.front()), {command, {}}, host);
    host->seal();
}

inline void load(sim::Machine& machine, const ProgramFile& file) {
    load(machine, {file.path()});
}

inline std::string transcript_of(sim::Machine& machine) {
    for (sim::WrittenFile& output : machine.process().outputs()) {
        if (output.name == "<stdout>") {
            return std::move(output.bytes);
        }
    }
    return {};
}

/// No generated program runs this long, so a machine that loses its way fails and does not hang.
inline constexpr sim::Deadline time_limit{.guest_time = 100'000'000};

inline const char* name_of(sim::Engine engine) {
    switch (engine) {
    case sim::Engine::interpreter: return "the interpreter";
    case sim::Engine::jit: return "the JIT";
    default: return "the eager JIT";
    }
}

} // namespace upset::test
