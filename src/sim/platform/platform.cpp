#include "sim/platform/platform.hpp"

#include "sim/isa/riscv.hpp"

#include <fmt/core.h>

namespace upset::sim {

Platform::Platform(const program::Program& program, const Launch& launch,
                   std::shared_ptr<HostFiles> host, CpuState& cpu, BusMemory& memory)
    : Process(program, launch, std::move(host), cpu, memory) {
    if (launch.board) {
        board::Call call = call_with(cpu, memory);
        board_.emplace(launch.board, program, launch.command, call);
    }
}

Handling Platform::handle(const Trap& trap, const TrappedOperation& trapped, CpuState& cpu,
                          BusMemory& memory) {
    if (board_) {
        board::Call call = call_with(cpu, memory);
        return board_->handle(trap, trapped, call);
    }
    const bool used_all_registers = Process::handle(trap, cpu, memory);
    return {used_all_registers ? ~RegisterSet{0} : riscv::system_call_inputs,
            trap.cause == TrapCause::system_call ? RegisterSet{1} << riscv::first_argument : 0};
}

Handling Platform::take_event(CpuState& cpu, BusMemory& memory) {
    board::Call call = call_with(cpu, memory);
    return board_.value().take_event(call);
}

Handling Platform::take_refused_exception(CpuState& cpu, BusMemory& memory) {
    board::Call call = call_with(cpu, memory);
    return board_.value().take_refused_exception(call);
}

void Platform::visit_end(CpuState& cpu, BusMemory& memory) {
    board::Call call = call_with(cpu, memory);
    board_.value().visit_end(call);
}

void Platform::strike(board::Csr csr, Forcing forcing, CpuState& cpu, BusMemory& memory) {
    board::Call call = call_with(cpu, memory);
    board_.value().strike(csr, forcing, call);
}

void Platform::expect_like(const Platform& golden) {
    if (board_) {
        board_->expect_like(golden.board_.value());
    }
}

std::string Platform::missing_feature() const {
    if (const auto address = board_ ? board_->missing_device() : std::nullopt) {
        return fmt::format("a device at {:#x}", *address);
    }
    return Process::missing_feature();
}

} // namespace upset::sim
