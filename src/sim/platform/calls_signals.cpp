// System calls that send, block and catch signals.
#include "sim/platform/waiting.hpp"

namespace upset::sim::os {
namespace {

constexpr std::uint64_t set_size = sizeof(std::uint64_t);

Result rt_sigaction(Call& call) {
    const std::int32_t signal = call.integer(0);
    if (call.argument(3) != set_size || signal < 1 || signal > signal_count) {
        return -EINVAL;
    }
    const SignalAction old = call.state.signals->actions[signal];
    if (call.argument(1) != 0) {
        SignalAction action;
        if (!call.load(call.argument(1), action)) {
            return -EFAULT;
        }
        if ((blockable_signals & signal_bit(signal)) == 0) {
            return -EINVAL;
        }
        action.mask &= blockable_signals;
        action.flags &= SA_NOCLDSTOP | SA_NOCLDWAIT | SA_SIGINFO | SA_ONSTACK | SA_RESTART |
                        SA_NODEFER | SA_RESETHAND;
        Signals& signals = call.state.signals.edit();
        signals.actions[signal] = action;
        if (signals.ignores(signal)) {
            std::erase_if(signals.pending, [&](const auto& info) { return info.signal == signal; });
        }
    }
    return call.give_if_wanted(call.argument(2), old);
}

Result rt_sigprocmask(Call& call) {
    const std::uint64_t old = call.state.signals->blocked;
    if (call.argument(3) != set_size) {
        return -EINVAL;
    }
    if (call.argument(1) != 0) {
        std::uint64_t set = 0;
        if (!call.load(call.argument(1), set)) {
            return -EFAULT;
        }
        switch (call.integer(0)) {
        case SIG_BLOCK: set |= old; break;
        case SIG_UNBLOCK: set = old & ~set; break;
        case SIG_SETMASK: break;
        default: return -EINVAL;
        }
        call.state.signals.edit().blocked = set & blockable_signals;
    }
    return call.give_if_wanted(call.argument(2), old);
}

Result rt_sigpending(Call& call) {
    return call.argument(1) != set_size
               ? -EINVAL
               : call.give(call.argument(0), call.state.signals->pending_set());
}

Result rt_sigsuspend(Call& call) {
    const Result error =
        call.argument(0) == 0 ? -EFAULT : use_signal_mask(call, call.argument(0), call.argument(1));
    return error != 0 ? error : sleep_unless_signalled(call, forever);
}

Result rt_sigtimedwait(Call& call) {
    std::uint64_t set = 0;
    if (call.argument(3) != set_size || !call.load(call.argument(0), set)) {
        return call.argument(3) != set_size ? -EINVAL : -EFAULT;
    }
    const Result timeout = load_timeout(call, call.argument(2));
    if (timeout < 0) {
        return timeout;
    }
    if ((call.state.signals->pending_set() & set) == 0) {
        sleep(call, timeout);
        return -EAGAIN;
    }
    const SignalInfo info = call.state.signals.edit().take(set);
    return call.give_if_wanted(call.argument(1), FullSignalInfo{info}) != 0 ? -EFAULT : info.signal;
}

Result rt_sigreturn(Call& call) {
    if (!leave_handler(call)) {
        force_signal(call, {.signal = SIGSEGV, .code = SI_KERNEL});
    }
    return call.offset(0); // leaves a0 as it is now
}

Result sigaltstack(Call& call) {
    call.used_other_registers = true;
    const std::uint64_t pointer = call.cpu.registers[stack_pointer];
    const SignalStack old = call.state.signals->describe_stack(pointer);
    if (call.argument(0) != 0) {
        SignalStack stack;
        const Result error = call.load(call.argument(0), stack)
                                 ? call.state.signals.edit().set_stack(stack, pointer)
                                 : -EFAULT;
        if (error != 0) {
            return error;
        }
    }
    return call.give_if_wanted(call.argument(1), old);
}

/// No other process exists.
Result send(Call& call, bool to_self, const SignalInfo& info) {
    if (!to_self) {
        return -ESRCH;
    }
    if (info.signal < 0 || info.signal > signal_count) {
        return -EINVAL;
    }
    return info.signal == 0 ? 0 : send_signal(call, info);
}

bool is_self(const Call& call, unsigned index) {
    return call.integer(index) == process_id;
}

Result kill(Call& call) {
    const bool to_group = call.integer(0) == 0 || call.integer(0) == -process_id;
    return send(call, is_self(call, 0) || to_group, own_signal(call.integer(1)));
}

Result tkill(Call& call) {
    return send(call, is_self(call, 0), own_signal(call.integer(1), SI_TKILL));
}

Result tgkill(Call& call) {
    return send(call, is_self(call, 0) && is_self(call, 1), own_signal(call.integer(2), SI_TKILL));
}

Result rt_sigqueueinfo(Call& call) {
    SignalInfo info;
    if (!call.load(call.argument(2), info)) {
        return -EFAULT;
    }
    info.signal = call.integer(1);
    return send(call, is_self(call, 0), info);
}

} // namespace

SystemCalls calls_signals() {
    return {{129, kill},
            {130, tkill},
            {131, tgkill},
            {132, sigaltstack},
            {133, rt_sigsuspend},
            {134, rt_sigaction},
            {135, rt_sigprocmask},
            {136, rt_sigpending},
            {137, rt_sigtimedwait},
            {138, rt_sigqueueinfo},
            {139, rt_sigreturn}};
}

} // namespace upset::sim::os
