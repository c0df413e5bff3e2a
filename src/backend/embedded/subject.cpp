#include "backend/embedded/subject.hpp"

#include "fault/episodes.hpp"

#include <fmt/core.h>

namespace upset::embedded {

Subject::Subject(campaign::Workload workload, const MachineChoice& machine)
    : workload_(std::move(workload)),
      config_(sim::MachineConfig::make(machine.model, machine.settings)),
      program_(program::Program::read(workload_.command.at(0))) {
    sim::require_runnable(program_, workload_.sysroot);
    for (const std::string& name : workload_.detectors) {
        detectors_.emplace(locate(name).value, name);
    }
}

VirtualAddress Subject::address_of(const program::Symbol& symbol) const {
    return VirtualAddress(symbol.address + sim::load_bias(program_));
}

VirtualAddress Subject::locate(std::string_view location) const {
    return VirtualAddress(program_.locate(location, sim::load_bias(program_)));
}

std::string Subject::describe(std::uint64_t pc) const {
    const program::Symbol* function = program_.function_at(pc - sim::load_bias(program_));
    return fmt::format("{:#x}{}", pc, function != nullptr ? " in " + function->name : "");
}

std::vector<std::uint64_t> Subject::detector_addresses() const {
    std::vector<std::uint64_t> addresses;
    addresses.reserve(detectors_.size());
    for (const auto& [address, name] : detectors_) {
        addresses.push_back(address);
    }
    return addresses;
}

std::shared_ptr<sim::HostFiles> Subject::start(sim::Machine& machine) const {
    auto host = std::make_shared<sim::HostFiles>(
        sim::HostFiles::Options{workload_.sysroot, workload_.stdin_file});
    machine.load(program_, {workload_.command, workload_.environment}, host);
    return host;
}

sim::Stop Subject::run(sim::Machine& machine, const sim::Deadline& deadline) const {
    // A handled trap retires nothing, but it does take guest time.
    constexpr std::uint64_t stretch = 4'000'000;
    while (!workload_.stop.stop_requested()) {
        sim::Deadline nearer = deadline;
        nearer.guest_time =
            std::min(deadline.guest_time, fault::later_by(machine.cpu().guest_time(), stretch));
        const sim::Stop stop = machine.run(nearer);
        if (stop != sim::Stop::deadline || machine.has_reached(deadline)) {
            return stop;
        }
    }
    throw campaign::Interrupted();
}

} // namespace upset::embedded
