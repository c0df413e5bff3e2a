#include "backend/embedded/subject.hpp"

#include "backend/embedded/firmware.hpp"
#include "backend/embedded/program_data.hpp"
#include "fault/episodes.hpp"

#include <fmt/core.h>

namespace upset::embedded {

namespace {

void require_supported_modes(const campaign::Workload& workload, const sim::MachineConfig& config) {
    if (workload.lossy != campaign::LossyModes() && !config.has_pipeline()) {
        throw InputError("the lossy modes shorten runs on the out-of-order core; use --machine o3, "
                         "or leave them out");
    }
    if (workload.observer == campaign::Observer::timed_program_flow && !config.has_timing()) {
        throw InputError(
            "the machine 'functional' has no timing to observe; use --machine inorder or o3");
    }
}

fault::NamedCells name_registers(unsigned integer_bits) {
    fault::NamedCells registers;
    for (sim::Register index = 1; index < sim::register_count; ++index) {
        const bool is_floating = index >= sim::first_float_register;
        registers.cells.push_back(
            {std::string(sim::riscv::register_name(index)),
             fmt::format("{}{}", is_floating ? 'f' : 'x', index % sim::first_float_register),
             is_floating ? 64 : integer_bits, is_floating});
    }
    return registers;
}

} // namespace

Subject::Subject(campaign::Workload workload, const MachineChoice& machine)
    : workload_(std::move(workload)),
      config_(sim::MachineConfig::make(machine.model, core_settings(machine))),
      program_(program::Program::read(workload_.command.at(0))),
      board_(set_up_board(machine, workload_, program_)) {
    require_supported_modes(workload_, config_);
    if (board_) {
        config_.put_on(*board_);
    } else {
        sim::require_runnable(program_, workload_.sysroot);
    }
    data_ = std::make_shared<ProgramData>(program_, sim::load_bias(program_), board_ != nullptr);
    if (const rtos::Kernel* kernel = data_->kernel()) {
        board_->probe = kernel->current_task();
    }
    figures_ = config_.figures();
    if (config_.isa.is_narrow) {
        figures_.emplace_back("xlen", "32");
    }
    std::map<std::string, std::string> given;
    for (const auto& [key, value] : machine.settings) {
        given[key] = value;
    }
    std::ranges::copy_if(given, std::back_inserter(figures_),
                         [](const auto& figure) { return figure.first.starts_with("board."); });
    register_layout_ = name_registers(register_bits());
    pipeline_structures_ = embedded::pipeline_structures(config_.pipeline, register_bits());
    for (const std::string& name : workload_.detectors) {
        detectors_.emplace(locate(name).value, name);
    }
    for (const std::string& name : workload_.correctors) {
        if (detectors_.contains(locate(name).value)) {
            throw InputError(fmt::format("a run cannot both end at '{}' and go on from it; give it "
                                         "to either --detect or --corrected",
                                         name));
        }
        correctors_.emplace(locate(name).value, name);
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

std::vector<std::uint64_t> Subject::watched_addresses() const {
    std::vector<std::uint64_t> addresses;
    for (const auto* symbols : {&detectors_, &correctors_}) {
        for (const auto& [address, name] : *symbols) {
            addresses.push_back(address);
        }
    }
    return addresses;
}

std::shared_ptr<sim::HostFiles> Subject::start(sim::Machine& machine) const {
    auto host = std::make_shared<sim::HostFiles>(
        sim::HostFiles::Options{workload_.sysroot, workload_.stdin_file});
    machine.load(program_, {workload_.command, workload_.environment, board_}, host);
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
