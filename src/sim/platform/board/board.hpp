// A RISC-V hart in machine and user mode with its devices: all that firmware has in place of a
// kernel, as a value.
//
// The engines know nothing of it. Privileged instructions and accesses to devices trap, and are
// carried out here, so neither is ever speculative. An interrupt is due at a guest time.
#pragma once

#include "sim/platform/board/devices.hpp"
#include "sim/platform/board/pmp.hpp"
#include "sim/platform/board/store_log.hpp"
#include "sim/platform/call.hpp"
#include "sim/platform/handling.hpp"

#include <map>
#include <set>

namespace upset::sim::board {

struct Call : os::Call {
    BusMemory& bus;
};

/// The codes of `mcause`.
enum class Exception : std::uint8_t {
    fetch_fault = 1,
    illegal_instruction = 2,
    breakpoint = 3,
    misaligned_load = 4,
    load_fault = 5,
    misaligned_store = 6,
    store_fault = 7,
    user_call = 8,
    machine_call = 11,
};

class Board {
public:
    /// Loads the firmware into empty memory, and resets the hart.
    Board(std::shared_ptr<const Setup> setup, const program::Program& program,
          const std::vector<std::string>& command, Call& call);

    Handling handle(const Trap& trap, const TrappedOperation& trapped, Call& call);
    /// Does what is due at `next_event`, or at the `until` address.
    Handling take_event(Call& call);
    void visit_end(Call& call);
    /// Whether the run has ended with an unexpected exception for which there is a handler.
    [[nodiscard]] bool has_refused_exception() const { return refused_exception_.has_value(); }
    /// Revives that run in the handler.
    Handling take_refused_exception(Call& call);

    [[nodiscard]] const Setup& setup() const { return *setup_; }
    [[nodiscard]] std::uint64_t next_event() const { return next_event_; }
    [[nodiscard]] bool may_be_interrupted() const;
    [[nodiscard]] bool has_floats() const {
        return (state_.registers.peek(Csr::status) & status::floats) != 0;
    }
    [[nodiscard]] const ControlRegisters& registers() const { return state_.registers; }
    void strike(Csr csr, Forcing forcing, Call& call);
    void hold(Csr csr, Forcing forcing) { state_.registers.hold(csr, forcing); }

    /// From now on an exception that `golden` has not taken ends the run, as does a sleep that
    /// nothing can end, unless it had one too.
    void expect_like(const Board& golden);
    /// The first address at which the firmware has looked for a device that we lack.
    [[nodiscard]] std::optional<std::uint64_t> missing_device() const { return missing_device_; }
    /// An exception that no `mret` has followed, other than a call: its signal under Linux, and pc.
    [[nodiscard]] std::optional<std::pair<int, std::uint64_t>> open_exception() const {
        return open_exception_;
    }
    /// Whether no `mret` has followed the last trap.
    [[nodiscard]] bool is_in_handler() const { return is_in_handler_; }
    /// How often the firmware has used its count of instructions.
    [[nodiscard]] std::uint64_t count_reads() const { return count_reads_; }
    /// Whether a timer or an input is running, and how often one has been.
    [[nodiscard]] bool is_timed() const;
    [[nodiscard]] std::uint64_t timed_steps() const { return timed_steps_; }
    [[nodiscard]] const StoreLog& probed_stores() const { return probed_stores_; }

    /// Whether the two would behave alike at the same guest time.
    bool operator==(const Board& other) const { return state_ == other.state_; }

private:
    struct State {
        explicit State(bool is_narrow) : registers(is_narrow) {}

        ControlRegisters registers;
        bool is_in_user_mode = false;
        std::array<Counter, 2> counters;    ///< of cycles and instructions
        std::uint64_t stopped_counters = 0; ///< `mcountinhibit`

        Clint clint;
        Plic plic;
        Uart uart;
        os::Shared<std::map<std::uint64_t, std::uint8_t>> stub_bytes; ///< that have been set
        std::size_t inputs_done = 0;
        std::size_t received = 0; ///< of the console's input
        std::size_t arrived = 0;
        std::uint64_t watchdog_expiry = never;

        std::optional<std::uint32_t> half_request; ///< the low word of `tohost`
        std::int32_t last_error = 0;               ///< of semihosting
        std::size_t features_read = 0;
        std::uint64_t end_visits = 0;
        std::uint64_t last_end_visit = never;
        std::string console_tail; ///< as much as the `until` text could still need

        bool operator==(const State&) const = default;
    };
    struct Habits {
        /// An environment call counts wherever it comes from, and has 0 for its address.
        std::set<std::pair<Exception, std::uint64_t>> exceptions;
        bool sleeps_for_ever = false;
    };

    // board.cpp
    void load(const program::Program& program, Call& call);
    Handling finish_step(Handling handling, Call& call);
    void update_guard(Call& call);
    [[nodiscard]] Guard protection() const;
    void retire(const Operation& operation, std::uint64_t result, Call& call) const;
    void exit(int status, Call& call) const;

    // traps.cpp
    void raise(Exception exception, std::uint64_t value, Call& call);
    void enter_trap(std::uint64_t cause, bool is_interrupt, std::uint64_t value, Call& call);
    void return_from_trap(Call& call);
    void wait_for_interrupt(const Operation& operation, Call& call);
    [[nodiscard]] std::uint64_t pending_interrupts(std::uint64_t time) const;
    [[nodiscard]] std::uint64_t interrupt_time(std::uint64_t enabled) const;
    [[nodiscard]] std::uint64_t enabled_interrupts(bool without_faults = false) const;
    [[nodiscard]] std::uint64_t next_outside_event() const;
    void apply_inputs(std::uint64_t time);

    // privileged.cpp
    bool execute(const TrappedOperation& trapped, Call& call);
    std::optional<std::uint64_t> read_csr(unsigned number, Call& call);
    void write_csr(unsigned number, std::uint64_t value, Call& call);
    std::uint64_t read_status();
    std::uint64_t read_counter(unsigned index, Call& call);
    std::uint64_t counter_base(unsigned index, Call& call);
    void write_counter(unsigned index, std::uint64_t value, Call& call);
    [[nodiscard]] unsigned width() const { return setup_->is_narrow ? 32 : 64; }

    // bus.cpp
    bool access_bus(const TrappedOperation& trapped, Call& call);
    bool access_device(BusAccess& access, Call& call);
    void access_finisher(const BusAccess& access, Call& call) const;
    void access_stub(const Stub& stub, BusAccess& access, Call& call);
    void access_uart(BusAccess& access, Call& call);
    void update_uart_line();
    void store_watched(const BusAccess& access, Call& call);
    void print(std::string_view text, Call& call, std::uint32_t descriptor = 1);
    [[nodiscard]] std::optional<char> next_input() const;

    // hosting.cpp
    void serve_host_request(std::uint64_t request, Call& call);
    [[nodiscard]] static bool is_semihosting_call(Call& call);
    std::int64_t semihost(std::uint64_t operation, std::uint64_t argument, Call& call);
    std::int64_t semihost_file(std::uint64_t operation, const std::array<std::uint64_t, 4>& words,
                               Call& call);
    std::int64_t open_file(std::uint64_t name, std::uint64_t mode, Call& call);
    std::uint64_t write_console(std::uint64_t address, std::uint64_t size, std::uint32_t descriptor,
                                Call& call);
    std::uint64_t read_console(std::uint64_t address, std::uint64_t size, Call& call);
    std::int64_t system_call(std::uint32_t number, std::array<std::uint64_t, 4> arguments,
                             Call& call);

    std::shared_ptr<const Setup> setup_;
    std::shared_ptr<const std::string> console_input_;
    std::shared_ptr<const std::string> command_line_;
    State state_;
    std::uint64_t next_event_ = never;
    bool protection_has_changed_ = true;
    bool has_missed_interrupt_ = false;

    os::Shared<Habits> habits_;
    bool is_held_to_habits_ = false;
    std::optional<std::uint64_t> missing_device_;
    std::optional<std::pair<int, std::uint64_t>> open_exception_;
    std::optional<std::pair<Exception, std::uint64_t>> refused_exception_; ///< with its value
    bool is_in_handler_ = false;
    std::uint64_t count_reads_ = 0;
    std::uint64_t timed_steps_ = 0;
    StoreLog probed_stores_;
};

} // namespace upset::sim::board
