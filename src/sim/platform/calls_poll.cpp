// System calls that wait for descriptors.
#include "sim/platform/channel.hpp"
#include "sim/platform/waiting.hpp"

#include <poll.h>

#include <tuple>

namespace upset::sim::os {
namespace {

constexpr int can_read = POLLIN | POLLRDNORM;
constexpr int can_write = POLLOUT | POLLWRNORM;

/// Only a pipe can be not ready: stdin counts as ready, however slow its writer is.
int events_of(const State& state, const OpenFile& file) {
    const Node& node = state.files.node(file.node);
    if (node.kind == Node::Kind::input_stream || node.kind == Node::Kind::output_stream) {
        return node.kind == Node::Kind::input_stream ? can_read : can_write;
    }
    if (node.kind != Node::Kind::pipe) {
        return can_read | can_write;
    }
    int events = 0;
    if (file.readable()) {
        events |= node.text.empty() ? 0 : can_read;
        events |= pipe_has_writer(state, file.node) ? 0 : POLLHUP;
    }
    if (file.writable()) {
        events |= node.text.size() + page_size <= pipe_capacity ? can_write : 0;
        events |= pipe_has_reader(state, file.node) ? 0 : POLLERR;
    }
    return events;
}

/// Returns `ready`, after waiting if that is 0.
Result finish(Call& call, Result ready, Duration timeout, std::uint64_t timeout_address) {
    const Result result = ready != 0 ? ready : sleep_unless_signalled(call, timeout);
    if (result == 0 && timeout != 0) {
        std::ignore = call.give_if_wanted(timeout_address, TimeSpec{});
    }
    // Only a call that is interrupted runs handlers under its own mask.
    if (result != -EINTR && call.mask_to_restore) {
        call.state.signals.edit().blocked = *call.mask_to_restore;
        call.mask_to_restore.reset();
    }
    return result;
}

Result count_ready(Call& call) {
    Result ready = 0;
    for (std::uint64_t index = 0; index < call.word(1); ++index) {
        const std::uint64_t address = call.argument(0) + (index * sizeof(pollfd));
        pollfd request{};
        if (!call.load(address, request)) {
            return -EFAULT;
        }
        int events = 0;
        if (request.fd >= 0) {
            const OpenFile* file = call.state.descriptors->find(request.fd);
            events = file == nullptr
                         ? POLLNVAL
                         : events_of(call.state, *file) & (request.events | POLLHUP | POLLERR);
        }
        if (!call.store(address + offsetof(pollfd, revents), static_cast<std::int16_t>(events))) {
            return -EFAULT;
        }
        ready += events != 0 ? 1 : 0;
    }
    return ready;
}

Result ppoll(Call& call) {
    const Result timeout = load_timeout(call, call.argument(2));
    if (timeout < 0 || call.word(1) > descriptor_limit) {
        return timeout < 0 ? timeout : -EINVAL;
    }
    const Result error = use_signal_mask(call, call.argument(3), call.argument(4));
    return error != 0 ? error : finish(call, count_ready(call), timeout, call.argument(2));
}

using DescriptorSet = std::array<std::uint64_t, descriptor_limit / 64>;

/// Leaves only the descriptors that have one of the events, and returns their count or an error.
Result keep_ready(const State& state, DescriptorSet& set, std::uint32_t count, int events) {
    DescriptorSet ready{};
    Result total = 0;
    for (std::uint32_t number = 0; number < count; ++number) {
        const std::uint64_t bit = set[number / 64] & (std::uint64_t{1} << (number % 64));
        const OpenFile* file = state.descriptors->find(number);
        if (bit != 0 && file == nullptr) {
            return -EBADF;
        }
        if (bit != 0 && (events_of(state, *file) & events) != 0) {
            ready[number / 64] |= bit;
            ++total;
        }
    }
    set = ready;
    return total;
}

Result pselect6(Call& call) {
    constexpr std::array<int, 3> events{can_read | POLLHUP | POLLERR, can_write | POLLERR, POLLPRI};
    const Result timeout = load_timeout(call, call.argument(4));
    if (timeout < 0 || call.integer(0) < 0) {
        return timeout < 0 ? timeout : -EINVAL;
    }
    const std::uint32_t count = std::min(call.word(0), descriptor_limit);
    std::array<DescriptorSet, 3> sets{};
    const auto bytes_of = [&](unsigned which) {
        return std::as_writable_bytes(std::span(sets[which]).first((count + 63) / 64));
    };
    const auto is_given = [&](unsigned which) {
        return count != 0 && call.argument(1 + which) != 0;
    };
    Result ready = 0;
    for (unsigned which = 0; which < sets.size(); ++which) {
        if (is_given(which) &&
            !call.memory.read(VirtualAddress(call.argument(1 + which)), bytes_of(which))) {
            return -EFAULT;
        }
        const Result found = keep_ready(call.state, sets[which], count, events[which]);
        if (found < 0) {
            return found;
        }
        ready += found;
    }
    std::array<std::uint64_t, 2> mask{};
    if (call.argument(5) != 0 && !call.load(call.argument(5), mask)) {
        return -EFAULT;
    }
    if (const Result error = use_signal_mask(call, mask[0], mask[1])) {
        return error;
    }
    ready = finish(call, ready, timeout, call.argument(4));
    for (unsigned which = 0; which < sets.size() && ready >= 0; ++which) {
        if (is_given(which) &&
            !call.memory.write(VirtualAddress(call.argument(1 + which)), bytes_of(which))) {
            return -EFAULT;
        }
    }
    return ready;
}

} // namespace

SystemCalls calls_poll() {
    return {{72, pselect6}, {73, ppoll}};
}

} // namespace upset::sim::os
