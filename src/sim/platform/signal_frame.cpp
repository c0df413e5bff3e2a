// What Linux puts on the stack for a signal handler on RV64.
#include "sim/platform/call.hpp"

#include <algorithm>

namespace upset::sim::os {
namespace {

/// `struct ucontext` of <asm/ucontext.h>.
struct Context {
    std::uint64_t flags = 0;
    std::uint64_t link = 0;
    SignalStack stack;
    std::uint64_t mask = 0;
    std::array<std::uint64_t, 16> unused{};
    std::array<std::uint64_t, register_count> registers{}; ///< with the PC in the place of x0
    std::uint32_t float_control = 0;
    std::array<std::uint32_t, 67> room_for_quads{};
};

struct Frame {
    FullSignalInfo info;
    Context context;
};
static_assert(offsetof(Context, registers) == 176 && sizeof(Frame) == 128 + 960);

constexpr unsigned rounding_shift = 5;

} // namespace

bool enter_handler(Call& call, const SignalInfo& info, std::uint64_t mask_to_restore) {
    CpuState& cpu = call.cpu;
    const Signals& signals = *call.state.signals;
    const SignalAction& action = signals.actions[info.signal];
    const SignalStack& alternate = signals.alternate_stack;
    call.used_other_registers = true;

    std::uint64_t top = cpu.registers[stack_pointer];
    if (alternate.holds(top)) {
        if (!alternate.holds(top - sizeof(Frame))) {
            return false;
        }
    } else if ((action.flags & SA_ONSTACK) != 0 && alternate.size != 0) {
        top = alternate.start + alternate.size;
    }
    const std::uint64_t address = (top - sizeof(Frame)) & ~std::uint64_t{15};

    Frame frame;
    frame.info.start = info;
    frame.context.stack = signals.describe_stack(cpu.registers[stack_pointer]);
    frame.context.mask = mask_to_restore;
    std::copy_n(cpu.registers.begin(), register_count, frame.context.registers.begin());
    frame.context.registers[0] = cpu.pc;
    frame.context.float_control = cpu.float_flags | (cpu.rounding_mode << rounding_shift);
    if (!call.store(address, frame)) {
        return false;
    }
    cpu.pc = action.handler & ~std::uint64_t{1};
    cpu.registers[return_address] = signal_return_page;
    cpu.registers[stack_pointer] = address;
    cpu.registers[first_argument] = info.signal;
    cpu.registers[first_argument + 1] = address + offsetof(Frame, info);
    cpu.registers[first_argument + 2] = address + offsetof(Frame, context);
    return true;
}

bool leave_handler(Call& call) {
    CpuState& cpu = call.cpu;
    call.used_other_registers = true;
    const std::uint64_t address = cpu.registers[stack_pointer] + offsetof(Frame, context);
    Context context;
    if (!call.load(address + offsetof(Context, stack), context.stack) ||
        !call.load(address + offsetof(Context, mask), context.mask) ||
        !call.load(address + offsetof(Context, registers), context.registers) ||
        !call.load(address + offsetof(Context, float_control), context.float_control)) {
        return false;
    }
    cpu.pc = context.registers[0] & ~std::uint64_t{1}; // the hardware has no bit 0 in `sepc`
    std::copy(context.registers.begin() + 1, context.registers.end(), cpu.registers.begin() + 1);
    cpu.float_flags = context.float_control & 0x1f;
    cpu.rounding_mode = (context.float_control >> rounding_shift) & 7;
    Signals& signals = call.state.signals.edit();
    signals.blocked = context.mask & blockable_signals;
    signals.set_stack(context.stack, cpu.registers[stack_pointer]);
    return true;
}

} // namespace upset::sim::os
