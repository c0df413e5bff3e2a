#include "sim/platform/board/board.hpp"

#include "common/text.hpp"
#include "sim/isa/values.hpp"
#include "sim/platform/channel.hpp"

#include <fmt/format.h>

namespace upset::sim::board {
namespace {

std::string read_stdin(Call& call) {
    std::string text;
    std::array<char, 4096> buffer{};
    while (true) {
        os::Channel channel(call, 0, std::nullopt);
        const os::Result count = channel.peek(std::as_writable_bytes(std::span(buffer)));
        if (count <= 0) {
            return text;
        }
        channel.take(count);
        text.append(buffer.data(), count);
    }
}

} // namespace

Board::Board(std::shared_ptr<const Setup> setup, const program::Program& program,
             const std::vector<std::string>& command, Call& call)
    : setup_(std::move(setup)),
      command_line_(std::make_shared<const std::string>(join(command, " "))),
      state_(setup_->is_narrow) {
    const Config& config = setup_->config;
    std::string input = setup_->reads_stdin ? read_stdin(call) : "";
    state_.arrived = input.size();
    for (const TimedInput& timed : config.inputs) {
        input += timed.text;
    }
    console_input_ = std::make_shared<const std::string>(std::move(input));
    if (config.watchdog && config.watchdog->runs_from_reset) {
        state_.watchdog_expiry = config.watchdog->timeout;
    }
    load(program, call);
    call.cpu.idle_time = 0;
    call.cpu.period = config.period();
    call.cpu.pc = program.image().entry;
    finish_step({}, call);
}

/// As a flash programmer would, this leaves it to the firmware to copy and clear its data.
void Board::load(const program::Program& program, Call& call) {
    for (const Region& region : setup_->config.regions) {
        call.bus.map_flat(VirtualAddress(region.start), region.size);
    }
    for (const program::Segment& segment : program.image().segments) {
        const auto [address, bytes] = setup_->contents_of(segment, program);
        std::ignore = call.memory.write(VirtualAddress(address), std::as_bytes(std::span(bytes)));
    }
    for (const Region& region : setup_->config.regions) {
        if (region.is_flash) {
            std::ignore = call.memory.protect(VirtualAddress(region.start), region.size,
                                              may_read | may_execute);
        }
    }
}

Handling Board::handle(const Trap& trap, const TrappedOperation& trapped, Call& call) {
    const Operation& operation = trapped.operation;
    const bool loads = trap.cause == TrapCause::load_fault;
    Handling handling;
    switch (trap.cause) {
    case TrapCause::privileged:
        if (execute(trapped, call)) {
            handling.written = operation.writes();
        } else {
            raise(Exception::illegal_instruction, static_cast<std::uint32_t>(operation.immediate),
                  call);
        }
        break;
    case TrapCause::load_fault:
    case TrapCause::store_fault:
        if (access_bus(trapped, call)) {
            handling.written = operation.writes();
        } else {
            raise(loads ? Exception::load_fault : Exception::store_fault, trap.address, call);
        }
        break;
    case TrapCause::misaligned_atomic:
        raise(operation.code == Opcode::load_reserved ? Exception::misaligned_load
                                                      : Exception::misaligned_store,
              trap.address, call);
        break;
    case TrapCause::system_call:
        raise(state_.is_in_user_mode ? Exception::user_call : Exception::machine_call, 0, call);
        break;
    case TrapCause::breakpoint:
        if (!state_.is_in_user_mode && is_semihosting_call(call)) {
            Operation request;
            request.destination = os::first_argument;
            handling = {RegisterSet{3} << os::first_argument, request.writes()};
            const std::uint64_t mask = low_bits(width());
            retire(request, semihost(call.argument(0) & mask, call.argument(1) & mask, call), call);
        } else {
            raise(Exception::breakpoint, call.cpu.pc, call);
        }
        break;
    case TrapCause::fetch_fault: raise(Exception::fetch_fault, trap.address, call); break;
    default: raise(Exception::illegal_instruction, 0, call);
    }
    return finish_step(handling, call);
}

void Board::visit_end(Call& call) {
    // A pipeline can be stopped and resumed any number of times before the instruction retires.
    const std::uint64_t now = call.cpu.guest_time();
    if (std::exchange(state_.last_end_visit, now) != now &&
        ++state_.end_visits == setup_->until.visits) {
        exit(0, call);
    }
}

void Board::strike(Csr csr, Forcing forcing, Call& call) {
    state_.registers.strike(csr, forcing);
    protection_has_changed_ = true;
    finish_step({}, call);
}

void Board::expect_like(const Board& golden) {
    habits_ = golden.habits_;
    is_held_to_habits_ = true;
}

/// An interrupt that only a fault holds back is an event too, which shows the fault's effect.
Handling Board::finish_step(Handling handling, Call& call) {
    if (std::exchange(protection_has_changed_, false)) {
        update_guard(call);
    }
    next_event_ = std::min(next_outside_event(), interrupt_time(enabled_interrupts()));
    if (!has_missed_interrupt_ && enabled_interrupts(true) != enabled_interrupts()) {
        next_event_ = std::min(next_event_, interrupt_time(enabled_interrupts(true)));
    }
    timed_steps_ += is_timed() ? 1 : 0;
    handling.has_misread = state_.registers.take_misread();
    return handling;
}

/// Stores to the watched words must trap, and are then held against PMP alone.
void Board::update_guard(Call& call) {
    Guard guard = protection();
    for (const auto address : {setup_->to_host, setup_->probe}) {
        if (address) {
            guard.watched_stores.emplace_back(*address,
                                              *address + (address == setup_->probe ? 1 : 8));
        }
    }
    call.bus.set_guard(std::move(guard));
}

Guard Board::protection() const {
    const std::uint64_t mode = state_.registers.peek(Csr::status);
    const bool borrows_user_mode =
        (mode & status::accesses_as_previous) != 0 && (mode & status::previous_mode) == 0;
    return pmp_guard(state_.registers, state_.is_in_user_mode || borrows_user_mode,
                     state_.is_in_user_mode);
}

void Board::retire(const Operation& operation, std::uint64_t result, Call& call) const {
    const bool is_extended = setup_->is_narrow && operation.destination < first_float_register;
    call.cpu.registers.at(operation.destination) =
        is_extended ? static_cast<std::uint64_t>(static_cast<std::int32_t>(result)) : result;
    call.cpu.pc += operation.length;
    ++call.cpu.retired;
}

void Board::exit(int status, Call& call) const {
    for (const Region& variable : setup_->variables) {
        std::vector<std::uint8_t> bytes(variable.size);
        std::ignore = call.memory.read(VirtualAddress(variable.start),
                                       std::as_writable_bytes(std::span(bytes)));
        const std::string line = fmt::format("{} = {:02x}\n", variable.name, fmt::join(bytes, " "));
        os::Channel(call, 2, std::nullopt).put(std::as_bytes(std::span(line)));
    }
    call.end(Termination::Cause::exit, status);
}

} // namespace upset::sim::board
