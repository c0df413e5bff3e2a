// Measures what a stuck register bit costs the JIT: `stuck_register PROGRAM ARG...`.
//
// Each register in turn is forced with masks that change no bit. The translated code is that of a
// real fault, and the program does the same work as without one.
#include "campaign/stopwatch.hpp"
#include "sim/core/machine.hpp"
#include "sim/isa/riscv.hpp"

#include <fmt/core.h>

namespace {

using namespace upset;

double time_run(sim::Machine& machine, sim::Snapshot start, sim::RegisterSet forced) {
    start.forced_registers = forced;
    machine.restore(start);
    campaign::Stopwatch stopwatch;
    machine.run();
    return stopwatch.lap();
}

void measure(const std::vector<std::string>& command) {
    constexpr int repeats = 3;
    sim::Machine machine(sim::MachineConfig::make("functional"));
    machine.load(program::Program::read(command.front()), {command, {}},
                 std::make_shared<sim::HostFiles>(sim::HostFiles::Options{"", "/dev/null"}));
    const sim::Snapshot start = machine.snapshot();
    std::array<double, 2> sums{};
    for (sim::Register index = 1; index < sim::register_count; ++index) {
        double plain = std::numeric_limits<double>::max();
        double stuck = plain;
        for (int repeat = 0; repeat < repeats; ++repeat) {
            plain = std::min(plain, time_run(machine, start, 0));
            stuck = std::min(stuck, time_run(machine, start, sim::RegisterSet{1} << index));
        }
        const double slowdown = 100 * (stuck / plain - 1);
        fmt::print("{:5} {:+6.1f}%\n", sim::riscv::register_name(index), slowdown);
        sums.at(index / sim::first_float_register) += slowdown;
    }
    fmt::print("mean: {:+.1f}% over the integer registers, {:+.1f}% over all\n", sums[0] / 31,
               (sums[0] + sums[1]) / 63);
}

} // namespace

int main(int argc, char** argv) try {
    if (argc < 2) {
        throw std::invalid_argument("usage: stuck_register PROGRAM ARG...");
    }
    measure({argv + 1, argv + argc});
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
}
