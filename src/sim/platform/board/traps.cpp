// Exceptions, interrupts, and the events that come from outside the hart.
#include "sim/isa/riscv.hpp"
#include "sim/platform/board/board.hpp"

#include <algorithm>

namespace upset::sim::board {
namespace {

int signal_for(Exception exception) {
    switch (exception) {
    case Exception::illegal_instruction: return SIGILL;
    case Exception::breakpoint: return SIGTRAP;
    case Exception::misaligned_load:
    case Exception::misaligned_store: return SIGBUS;
    case Exception::user_call:
    case Exception::machine_call: return SIGSYS;
    default: return SIGSEGV;
    }
}

/// Whether the `wfi` before the pc is all of a loop, but for an instruction that turns interrupts
/// off.
bool only_waits(Call& call) {
    constexpr std::uint32_t interrupts_off = 0x3004'7073;
    std::uint32_t next = 0;
    std::uint32_t earlier = 0;
    const Operation jump = call.load(call.cpu.pc, next) ? riscv::decode(next) : Operation{};
    return jump.code == Opcode::jump &&
           (jump.immediate == -4 || (jump.immediate == -8 && call.load(call.cpu.pc - 8, earlier) &&
                                     earlier == interrupts_off));
}

} // namespace

/// A trap would only repeat if its handler cannot be fetched, or has raised it at once.
void Board::raise(Exception exception, std::uint64_t value, Call& call) {
    const bool is_call = exception >= Exception::user_call;
    const std::pair habit(exception, is_call ? 0 : call.cpu.pc);
    const bool is_known = habits_->exceptions.contains(habit);
    if (exception == Exception::fetch_fault || exception == Exception::load_fault ||
        exception == Exception::store_fault) {
        for (Csr csr = Csr::first_pmp_settings; csr < Csr::end; csr = csr + 1) {
            state_.registers.read(csr);
        }
    }
    const std::uint64_t handler = state_.registers.read(Csr::trap_vector) & ~std::uint64_t{3};
    state_.registers.read(Csr::status);
    const bool has_handler = call.memory.permissions(VirtualAddress(handler)) &&
                             (call.cpu.pc != handler || state_.is_in_user_mode);
    if (!has_handler || (is_held_to_habits_ && !is_known)) {
        if (has_handler) {
            refused_exception_ = {exception, value};
        }
        call.end(Termination::Cause::signal, signal_for(exception));
        return;
    }
    if (!is_known) {
        habits_.edit().exceptions.insert(habit);
    }
    if (!is_call && !open_exception_) {
        open_exception_ = {signal_for(exception), call.cpu.pc};
    }
    enter_trap(static_cast<std::uint64_t>(exception), false, value, call);
}

Handling Board::take_refused_exception(Call& call) {
    const auto [exception, value] = std::exchange(refused_exception_, std::nullopt).value();
    call.state.termination.reset();
    enter_trap(static_cast<std::uint64_t>(exception), false, value, call);
    return finish_step({}, call);
}

void Board::enter_trap(std::uint64_t cause, bool is_interrupt, std::uint64_t value, Call& call) {
    ControlRegisters& registers = state_.registers;
    const std::uint64_t old = registers.read(Csr::status);
    const std::uint64_t kept =
        old & ~(status::interrupts | status::previous_interrupts | status::previous_mode);
    registers.write(Csr::status,
                    kept | ((old & status::interrupts) != 0 ? status::previous_interrupts : 0) |
                        (state_.is_in_user_mode ? 0 : status::previous_mode));
    registers.write(Csr::exception_pc, call.cpu.pc);
    registers.write(Csr::cause, cause | (is_interrupt ? std::uint64_t{1} << (width() - 1) : 0));
    registers.write(Csr::trap_value, value);
    protection_has_changed_ =
        protection_has_changed_ || state_.is_in_user_mode ||
        ((old | registers.peek(Csr::status)) & status::accesses_as_previous) != 0;
    state_.is_in_user_mode = false;
    is_in_handler_ = true;

    const std::uint64_t vector = registers.read(Csr::trap_vector);
    call.cpu.pc = (vector & ~std::uint64_t{3}) + (is_interrupt && vector % 2 != 0 ? 4 * cause : 0);
    call.cpu.reservation = CpuState::no_reservation;
    call.cpu.idle_time += call.cpu.period;
}

void Board::return_from_trap(Call& call) {
    ControlRegisters& registers = state_.registers;
    const std::uint64_t old = registers.read(Csr::status);
    state_.is_in_user_mode = (old & status::previous_mode) == 0;
    const std::uint64_t cleared = status::interrupts | status::previous_mode |
                                  (state_.is_in_user_mode ? status::accesses_as_previous : 0);
    registers.write(Csr::status,
                    (old & ~cleared) | status::previous_interrupts |
                        ((old & status::previous_interrupts) != 0 ? status::interrupts : 0));
    protection_has_changed_ = state_.is_in_user_mode || ((old | registers.peek(Csr::status)) &
                                                         status::accesses_as_previous) != 0;
    open_exception_.reset();
    is_in_handler_ = false;
    call.cpu.pc = registers.read(Csr::exception_pc);
    ++call.cpu.retired;
}

/// An interrupt ends the wait even while interrupts are off, unless the hart only waits again.
void Board::wait_for_interrupt(const Operation& operation, Call& call) {
    retire(operation, 0, call);
    const std::uint64_t enabled = state_.registers.read(Csr::interrupt_enable);
    const bool waits_again = (state_.registers.read(Csr::status) & status::interrupts) == 0 &&
                             !state_.is_in_user_mode && only_waits(call);
    const bool has_inputs = state_.inputs_done < setup_->config.inputs.size();
    const std::uint64_t woken = waits_again ? never : interrupt_time(enabled);
    const std::uint64_t end = std::min(woken, next_outside_event());
    // An interrupt that is pending stays so.
    call.state.notes.clock_reads += woken > call.cpu.guest_time() ? 1 : 0;

    if (woken == never && state_.watchdog_expiry == never &&
        (waits_again || !has_inputs || (enabled >> external & 1) == 0)) {
        if (end == never || (is_held_to_habits_ && !habits_->sleeps_for_ever)) {
            call.block_forever();
            return;
        }
        if (!habits_->sleeps_for_ever) {
            habits_.edit().sleeps_for_ever = true;
        }
    }
    const std::uint64_t sleep = end - std::min(end, call.cpu.guest_time());
    call.cpu.idle_time += sleep;
    call.cpu.sleep_cycles += sleep / call.cpu.period;
}

std::uint64_t Board::pending_interrupts(std::uint64_t time) const {
    const Config& config = setup_->config;
    return state_.clint.software_interrupt << software |
           (config.clint && time >= state_.clint.due_time(config.timer_rate) ? 1U << timer : 0) |
           (state_.plic.best_source() != 0 ? 1U << external : 0);
}

/// From when one of these is pending, if nothing else happens.
std::uint64_t Board::interrupt_time(std::uint64_t enabled) const {
    const Config& config = setup_->config;
    if (((enabled >> software) & state_.clint.software_interrupt) != 0 ||
        ((enabled >> external & 1) != 0 && state_.plic.best_source() != 0)) {
        return 0;
    }
    return (enabled >> timer & 1) != 0 && config.clint ? state_.clint.due_time(config.timer_rate)
                                                       : never;
}

std::uint64_t Board::enabled_interrupts(bool without_faults) const {
    const auto value_of = [&](Csr csr) {
        return without_faults ? state_.registers.original(csr) : state_.registers.peek(csr);
    };
    const bool are_on = state_.is_in_user_mode || (value_of(Csr::status) & status::interrupts) != 0;
    return are_on ? value_of(Csr::interrupt_enable) : 0;
}

bool Board::may_be_interrupted() const {
    return interrupt_time(enabled_interrupts()) != never;
}

bool Board::is_timed() const {
    return next_event_ != never ||
           interrupt_time(state_.registers.peek(Csr::interrupt_enable)) != never;
}

std::uint64_t Board::next_outside_event() const {
    const std::vector<TimedInput>& inputs = setup_->config.inputs;
    return std::min({setup_->until.time, state_.watchdog_expiry,
                     state_.inputs_done < inputs.size() ? inputs[state_.inputs_done].time : never});
}

void Board::apply_inputs(std::uint64_t time) {
    const Config& config = setup_->config;
    for (; state_.inputs_done < config.inputs.size() &&
           config.inputs[state_.inputs_done].time <= time;
         ++state_.inputs_done) {
        const TimedInput& input = config.inputs[state_.inputs_done];
        if (input.stub) {
            const Region& place = config.stubs[*input.stub].place;
            for (std::uint64_t byte = 0; byte < place.size; ++byte) {
                state_.stub_bytes.edit()[place.start + byte] = input.value >> (8 * byte);
            }
        }
        if (input.interrupt) {
            state_.plic.raise(*input.interrupt);
        }
        if (!input.text.empty()) {
            state_.arrived += input.text.size();
            state_.plic.set_line(Uart::interrupt_source, state_.uart.interrupts(true));
        }
    }
}

Handling Board::take_event(Call& call) {
    const std::uint64_t now = call.cpu.guest_time();
    ++call.state.notes.clock_reads;
    if (now >= std::min(state_.watchdog_expiry, setup_->until.time)) {
        if (state_.watchdog_expiry <= std::min(now, setup_->until.time)) {
            call.end(Termination::Cause::watchdog);
        } else {
            exit(0, call);
        }
        return {};
    }
    apply_inputs(now);
    const std::uint64_t pending = pending_interrupts(now);
    const std::uint64_t due = pending & enabled_interrupts();
    if (due != (pending & enabled_interrupts(true))) {
        state_.registers.read(Csr::status);
        state_.registers.read(Csr::interrupt_enable);
        has_missed_interrupt_ = true;
    }
    for (const Interrupt interrupt : {external, software, timer}) {
        if ((due >> interrupt & 1) != 0) {
            enter_trap(interrupt, true, 0, call);
            break;
        }
    }
    return finish_step({}, call);
}

} // namespace upset::sim::board
