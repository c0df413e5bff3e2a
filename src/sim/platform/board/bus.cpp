// The loads and stores that memory has refused: those to devices, and to watched words.
#include "sim/isa/values.hpp"
#include "sim/platform/board/board.hpp"
#include "sim/platform/channel.hpp"

#include <fmt/core.h>

namespace upset::sim::board {

/// Fails if the access is an exception.
bool Board::access_bus(const TrappedOperation& trapped, Call& call) {
    const Operation& operation = trapped.operation;
    const bool is_store = operation.code == Opcode::store;
    BusAccess access{trapped.address, operation.width, is_store, 0};
    access.value = is_store ? trapped.value & low_bits(8 * access.size) : 0;
    if (group_of(operation.code) != Group::memory ||
        !call.bus.guard().protection_allows(access.offset, access.size,
                                            is_store ? may_write : may_read)) {
        return false;
    }
    if (call.memory.permissions(VirtualAddress(access.offset))) {
        if (!is_store ||
            !call.memory.write(VirtualAddress(access.offset),
                               std::as_bytes(std::span(&access.value, 1)).first(access.size))) {
            return false;
        }
        store_watched(access, call);
    } else if (!access_device(access, call)) {
        missing_device_ = missing_device_.value_or(trapped.address);
        return false;
    }
    retire(operation, loaded_value(operation, access.value), call);
    return true;
}

bool Board::access_device(BusAccess& access, Call& call) {
    const Config& config = setup_->config;
    const std::uint64_t address = access.offset;
    const std::uint64_t now = call.cpu.guest_time();
    const auto reaches = [&](const std::optional<Region>& device) {
        const bool holds = device && device->holds(address, access.size);
        access.offset = holds ? address - device->start : address;
        return holds;
    };
    const bool is_watchdog = config.watchdog && config.watchdog->address == address;
    if (is_watchdog && access.is_store &&
        access.value == config.watchdog->key.value_or(access.value)) {
        state_.watchdog_expiry = now + std::min(config.watchdog->timeout, never - 1 - now);
    }
    if (reaches(config.clint)) {
        const bool reads_clock = state_.clint.access(access, ticks_in(now, config.timer_rate));
        call.state.notes.clock_reads += reads_clock ? 1 : 0;
    } else if (reaches(config.uart)) {
        access_uart(access, call);
    } else if (reaches(config.plic)) {
        state_.plic.access(access);
        update_uart_line();
    } else if (reaches(config.finisher)) {
        access_finisher(access, call);
    } else {
        const auto stub = std::ranges::find_if(
            config.stubs, [&](const Stub& each) { return each.place.holds(address, access.size); });
        if (stub == config.stubs.end()) {
            return is_watchdog;
        }
        access_stub(*stub, access, call);
    }
    return true;
}

void Board::access_finisher(const BusAccess& access, Call& call) const {
    enum Command : std::uint16_t { fail = 0x3333, pass = 0x5555, reset = 0x7777 };
    switch (access.is_store && access.offset == 0 ? access.value & 0xffff : 0) {
    case pass: exit(0, call); break;
    case fail: exit(static_cast<std::uint8_t>(access.value >> 16), call); break;
    case reset: call.end(Termination::Cause::signal, SIGPWR); break;
    default: break;
    }
}

void Board::access_stub(const Stub& stub, BusAccess& access, Call& call) {
    const std::uint64_t offset = access.offset - stub.place.start;
    for (unsigned byte = 0; byte < access.size; ++byte) {
        if (!access.is_store) {
            const auto set = state_.stub_bytes->find(access.offset + byte);
            const std::uint64_t place = (offset + byte) % (stub.place.size > 8 ? 4 : 8);
            const std::uint8_t value =
                set != state_.stub_bytes->end() ? set->second : stub.value >> (8 * place);
            access.value |= std::uint64_t{value} << (8 * byte);
        } else if (stub.kind != Stub::Kind::constant) {
            state_.stub_bytes.edit()[access.offset + byte] = access.value >> (8 * byte);
        }
    }
    if (access.is_store && stub.kind == Stub::Kind::output) {
        print(fmt::format("{}{} = {:#0{}x}\n", stub.place.name,
                          offset == 0 ? "" : fmt::format("+{:#x}", offset), access.value,
                          2 + (2 * access.size)),
              call, 2);
    }
}

void Board::access_uart(BusAccess& access, Call& call) {
    const Uart::Effect effect = state_.uart.access(access, next_input());
    if (effect == Uart::Effect::sends) {
        const auto character = static_cast<char>(access.value);
        print({&character, 1}, call);
    }
    state_.received += effect == Uart::Effect::receives ? 1 : 0;
    update_uart_line();
}

void Board::update_uart_line() {
    if (setup_->config.uart) {
        state_.plic.set_line(Uart::interrupt_source,
                             state_.uart.interrupts(next_input().has_value()));
    }
}

std::optional<char> Board::next_input() const {
    return state_.received < state_.arrived ? std::optional((*console_input_)[state_.received])
                                            : std::nullopt;
}

/// A 32-bit program writes a request as two words, the low one first. Old ones write only that,
/// again and again.
void Board::store_watched(const BusAccess& access, Call& call) {
    if (access.offset == setup_->probe) {
        probed_stores_.add({call.cpu.guest_time(), access.value});
        ++call.state.notes.clock_reads;
    }
    if (!setup_->to_host || access.offset - *setup_->to_host >= 8) {
        return;
    }
    const bool is_low = access.offset == setup_->to_host;
    if (is_low && access.size < 8 && state_.half_request != access.value) {
        state_.half_request = access.value;
        return;
    }
    const std::uint64_t low = std::exchange(state_.half_request, std::nullopt).value_or(0);
    serve_host_request(is_low ? access.value : access.value << 32 | low, call);
}

void Board::print(std::string_view text, Call& call, std::uint32_t descriptor) {
    const std::string& wanted = setup_->until.text;
    bool is_complete = false;
    if (descriptor == 1 && !wanted.empty()) {
        std::string& tail = state_.console_tail;
        tail += text;
        is_complete = tail.find(wanted) != std::string::npos;
        // Only a start of the text matters, so that other output leaves no trace here.
        tail.erase(0, tail.size() - std::min(tail.size(), wanted.size() - 1));
        while (!wanted.starts_with(tail)) {
            tail.erase(0, 1);
        }
    }
    os::Channel(call, descriptor, std::nullopt).put(std::as_bytes(std::span(text)));
    if (is_complete && !call.state.termination) {
        exit(0, call);
    }
}

} // namespace upset::sim::board
