#include "sim/platform/channel.hpp"

#include "sim/platform/host_io.hpp"
#include "sim/platform/mappings.hpp"

#include <unistd.h>

#include <limits>

namespace upset::sim::os {
namespace {

Result copy_text(std::string_view text, std::span<std::byte> bytes) {
    const auto part = std::as_bytes(std::span(text.substr(0, bytes.size())));
    std::ranges::copy(part, bytes.begin());
    return std::ssize(part);
}

Result break_pipe(Call& call) {
    send_signal(call, own_signal(SIGPIPE));
    return -EPIPE;
}

} // namespace

bool pipe_has_reader(const State& state, NodeId pipe) {
    return std::ranges::any_of(state.descriptors->open_files(), [&](const OpenFile& file) {
        return file.node == pipe && file.readable();
    });
}

bool pipe_has_writer(const State& state, NodeId pipe) {
    return std::ranges::any_of(state.descriptors->open_files(), [&](const OpenFile& file) {
        return file.node == pipe && file.writable();
    });
}

Channel::Channel(Call& call, std::uint32_t descriptor, std::optional<std::uint64_t> position)
    : call_(call), files_(call.state.files), descriptor_(descriptor),
      node_(call.state.descriptors->find(descriptor)->node), kind_(files_.node(node_).kind),
      flags_(call.state.descriptors->find(descriptor)->flags),
      position_(position.value_or(call.state.descriptors->find(descriptor)->offset)),
      moves_offset_(!position) {}

Result Channel::would_block() const {
    // Nobody else could ever fill or drain a pipe.
    return (flags_ & open_flag::nonblocking) != 0 ? -EAGAIN : call_.block_forever();
}

void Channel::advance(std::size_t count) {
    position_ += count;
    if (moves_offset_) {
        call_.state.descriptors.edit().at(descriptor_).offset = position_;
    }
}

Result Channel::peek_input(std::span<std::byte> bytes) {
    HostFiles& host = files_.host();
    if (call_.state.notes.streams_pass_through && host.stdin_is_live()) {
        return has_read_ ? 0 : read_some(STDIN_FILENO, bytes);
    }
    host.load(node_);
    const std::optional<std::string>& kept = host.file(node_).bytes;
    const std::uint64_t taken = files_.node(node_).size;
    return kept && taken < kept->size() ? copy_text(std::string_view(*kept).substr(taken), bytes)
                                        : 0;
}

Result Channel::peek_pipe(std::span<std::byte> bytes) {
    const std::string& waiting = files_.node(node_).text;
    if (waiting.empty() && !has_read_ && pipe_has_writer(call_.state, node_)) {
        return would_block();
    }
    return copy_text(waiting, bytes);
}

Result Channel::peek(std::span<std::byte> bytes) {
    call_.cpu.idle_time += time_to_copy(bytes.size());
    switch (kind_) {
    case Node::Kind::file:
        if (!files_.load(node_)) {
            return 0; // a stdin that the golden run never read
        }
        write_back_file(call_, node_, position_, position_ + bytes.size());
        call_.state.notes.read_backs += files_.node(node_).written ? 1 : 0;
        return static_cast<Result>(files_.read(node_, position_, bytes));
    case Node::Kind::folder: return -EISDIR;
    case Node::Kind::pipe: return peek_pipe(bytes);
    case Node::Kind::input_stream: return peek_input(bytes);
    case Node::Kind::zero_device:
    case Node::Kind::full_device: std::ranges::fill(bytes, std::byte{0}); return std::ssize(bytes);
    case Node::Kind::random_device: call_.state.draw_random(bytes); return std::ssize(bytes);
    case Node::Kind::null_device: return 0;
    default: return -EBADF;
    }
}

void Channel::take(std::size_t count) {
    has_read_ = true;
    if (kind_ == Node::Kind::file) {
        advance(count);
    } else if (kind_ == Node::Kind::pipe) {
        files_.edit(node_).text.erase(0, count);
    } else if (kind_ == Node::Kind::input_stream) {
        files_.edit(node_).size += count;
    }
}

std::uint64_t Channel::room() const {
    return kind_ == Node::Kind::pipe ? pipe_capacity - files_.node(node_).text.size()
                                     : std::numeric_limits<std::uint64_t>::max();
}

Result Channel::put_file(std::span<const std::byte> bytes) {
    if ((flags_ & open_flag::append) != 0) {
        position_ = files_.node(node_).size;
    }
    if (!files_.write(node_, position_, bytes)) {
        return call_.overflow_output();
    }
    refresh_mappings(call_, node_, position_, position_ + bytes.size());
    advance(bytes.size());
    return std::ssize(bytes);
}

Result Channel::put_pipe(std::span<const std::byte> bytes) {
    if (!pipe_has_reader(call_.state, node_)) {
        return break_pipe(call_);
    }
    if (room() == 0) {
        return would_block();
    }
    const std::size_t count = std::min(bytes.size(), room());
    files_.edit(node_).text.append(reinterpret_cast<const char*>(bytes.data()), count);
    return static_cast<Result>(count);
}

Result Channel::put_output(std::span<const std::byte> bytes) {
    // What passes through is kept only to hold it to a limit.
    const bool passes_through = call_.state.notes.streams_pass_through;
    if ((!passes_through || files_.has_own_limit()) &&
        !files_.write(node_, files_.node(node_).size, bytes)) {
        return call_.overflow_output();
    }
    if (!passes_through) {
        return std::ssize(bytes);
    }
    const int error = write_all(node_ == stdout_node ? STDOUT_FILENO : STDERR_FILENO, bytes);
    if (error == EPIPE) {
        return break_pipe(call_);
    }
    return error != 0 ? -error : std::ssize(bytes);
}

Result Channel::put(std::span<const std::byte> bytes) {
    switch (kind_) {
    case Node::Kind::file: return put_file(bytes);
    case Node::Kind::pipe: return put_pipe(bytes);
    case Node::Kind::output_stream: return put_output(bytes);
    case Node::Kind::full_device: return -ENOSPC;
    case Node::Kind::null_device:
    case Node::Kind::zero_device:
    case Node::Kind::random_device: return std::ssize(bytes);
    default: return -EBADF;
    }
}

} // namespace upset::sim::os
