#include "sim/platform/signals.hpp"

#include "sim/platform/call.hpp"

#include <algorithm>

namespace upset::sim::os {
namespace {

constexpr int first_queued_signal = 32;
constexpr std::size_t queue_limit = 1024;
constexpr std::uint64_t smallest_stack = 2048;
constexpr std::uint64_t harmless_signals =
    signal_bit(SIGCHLD) | signal_bit(SIGCONT) | signal_bit(SIGURG) | signal_bit(SIGWINCH);
constexpr std::uint64_t stopping_signals =
    signal_bit(SIGSTOP) | signal_bit(SIGTSTP) | signal_bit(SIGTTIN) | signal_bit(SIGTTOU);

void deliver(Call& call, const SignalInfo& info) {
    if (call.state.signals->ignores(info.signal)) {
        return;
    }
    const SignalAction action = call.state.signals->actions[info.signal];
    if (action.handler == SignalAction::by_default) {
        if ((stopping_signals & signal_bit(info.signal)) != 0) {
            call.block_forever();
        } else {
            call.end(Termination::Cause::signal, info.signal);
        }
        return;
    }
    if (!enter_handler(call, info, call.mask_to_restore.value_or(call.state.signals->blocked))) {
        if (info.signal == SIGSEGV) {
            call.end(Termination::Cause::signal, SIGSEGV);
        } else {
            force_signal(call, {.signal = SIGSEGV, .code = SI_KERNEL});
        }
        return;
    }
    call.mask_to_restore.reset();
    Signals& signals = call.state.signals.edit();
    signals.blocked |= action.mask;
    if ((action.flags & SA_NODEFER) == 0) {
        signals.blocked |= signal_bit(info.signal);
    }
    if ((action.flags & SA_RESETHAND) != 0) {
        signals.actions[info.signal].handler = SignalAction::by_default;
    }
}

} // namespace

bool Signals::ignores(int signal) const {
    const std::uint64_t handler = actions[signal].handler;
    return handler == SignalAction::ignore ||
           (handler == SignalAction::by_default && (harmless_signals & signal_bit(signal)) != 0);
}

std::uint64_t Signals::pending_set() const {
    std::uint64_t set = 0;
    for (const SignalInfo& info : pending) {
        set |= signal_bit(info.signal);
    }
    return set;
}

SignalInfo Signals::take(std::uint64_t set) {
    const auto first = std::ranges::find_if(
        pending, [&](const SignalInfo& info) { return (set & signal_bit(info.signal)) != 0; });
    const SignalInfo info = *first;
    pending.erase(first);
    return info;
}

SignalStack Signals::describe_stack(std::uint64_t pointer) const {
    SignalStack stack = alternate_stack;
    if (stack.size == 0) {
        stack.flags = SS_DISABLE;
    } else if (stack.holds(pointer)) {
        stack.flags = SS_ONSTACK;
    }
    return stack;
}

Result Signals::set_stack(SignalStack stack, std::uint64_t pointer) {
    if (alternate_stack.holds(pointer)) {
        return -EPERM;
    }
    if (stack.flags == SS_DISABLE) {
        alternate_stack = {};
        return 0;
    }
    if (stack.flags != 0 && stack.flags != SS_ONSTACK) {
        return -EINVAL;
    }
    if (stack.size < smallest_stack) {
        return -ENOMEM;
    }
    alternate_stack = {.start = stack.start, .size = stack.size};
    return 0;
}

SignalInfo own_signal(int signal, int code) {
    return {.signal = signal, .code = code, .source = (std::uint64_t{user_id} << 32) | process_id};
}

Result send_signal(Call& call, const SignalInfo& info) {
    const Signals& signals = *call.state.signals;
    if (info.signal < first_queued_signal) {
        if ((signals.pending_set() & signal_bit(info.signal)) != 0) {
            return 0;
        }
    } else if (signals.pending.size() >= queue_limit) {
        return -EAGAIN;
    }
    auto& pending = call.state.signals.edit().pending;
    pending.insert(std::ranges::upper_bound(pending, info.signal, {}, &SignalInfo::signal), info);
    return 0;
}

void force_signal(Call& call, const SignalInfo& info) {
    const Signals& signals = *call.state.signals;
    if (signals.ignores(info.signal) || (signals.blocked & signal_bit(info.signal)) != 0) {
        call.end(Termination::Cause::signal, info.signal);
    } else {
        deliver(call, info);
    }
}

void deliver_pending_signals(Call& call) {
    Shared<Signals>& signals = call.state.signals;
    while (!call.state.termination && (signals->pending_set() & ~signals->blocked) != 0) {
        const std::uint64_t unblocked = ~signals->blocked;
        deliver(call, signals.edit().take(unblocked));
    }
    if (call.mask_to_restore) {
        signals.edit().blocked = *call.mask_to_restore;
    }
}

} // namespace upset::sim::os
