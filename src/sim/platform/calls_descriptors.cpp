// System calls that copy, close, position and control descriptors.
#include "sim/platform/call.hpp"
#include "sim/platform/status.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace upset::sim::os {
namespace {

bool is_open(const Call& call) {
    return call.state.descriptors->find(call.word(0)) != nullptr;
}

std::uint64_t descriptors_allowed(const Call& call) {
    return call.state.settings->limits[Settings::descriptors].soft;
}

Result close(Call& call) {
    if (!is_open(call)) {
        return -EBADF;
    }
    call.state.close(call.word(0));
    return 0;
}

Result close_range(Call& call) {
    constexpr std::uint32_t only_on_exec = 4;
    State& state = call.state;
    if (call.word(0) > call.word(1) || (call.word(2) & ~6U) != 0) {
        return -EINVAL;
    }
    for (std::uint32_t number = call.word(0);
         number <= call.word(1) && number < state.descriptors->end(); ++number) {
        if (state.descriptors->find(number) == nullptr) {
            continue;
        }
        if ((call.word(2) & only_on_exec) != 0) {
            state.descriptors.edit().set_close_on_exec(number, true);
        } else {
            state.close(number);
        }
    }
    return 0;
}

Result duplicate(Call& call, std::uint32_t lowest, bool close_on_exec) {
    const Result number = call.state.free_descriptor(lowest);
    if (number >= 0) {
        call.state.descriptors.edit().duplicate(call.word(0), static_cast<std::uint32_t>(number),
                                                close_on_exec);
    }
    return number;
}

Result dup(Call& call) {
    return is_open(call) ? duplicate(call, 0, false) : -EBADF;
}

Result dup3(Call& call) {
    if ((call.word(2) & ~open_flag::close_on_exec) != 0 || call.word(0) == call.word(1)) {
        return -EINVAL;
    }
    if (!is_open(call) || call.word(1) >= descriptors_allowed(call)) {
        return -EBADF;
    }
    if (call.state.descriptors->find(call.word(1)) != nullptr) {
        call.state.close(call.word(1));
    }
    return duplicate(call, call.word(1), call.word(2) != 0);
}

Result set_flags(Call& call, std::uint32_t which, std::uint32_t values) {
    std::uint32_t& flags = call.state.descriptors.edit().at(call.word(0)).flags;
    flags = (flags & ~which) | (values & which);
    return 0;
}

Result set_close_on_exec(Call& call, bool value) {
    call.state.descriptors.edit().set_close_on_exec(call.word(0), value);
    return 0;
}

Result fcntl(Call& call) {
    const OpenFile* file = call.state.descriptors->find(call.word(0));
    if (file == nullptr) {
        return -EBADF;
    }
    switch (call.word(1)) {
    case F_DUPFD:
    case F_DUPFD_CLOEXEC:
        return call.word(2) >= descriptors_allowed(call)
                   ? -EINVAL
                   : duplicate(call, call.word(2), call.word(1) == F_DUPFD_CLOEXEC);
    case F_GETFD: return call.state.descriptors->closes_on_exec(call.word(0)) ? FD_CLOEXEC : 0;
    case F_SETFD: return set_close_on_exec(call, (call.word(2) & FD_CLOEXEC) != 0);
    case F_GETFL: return file->flags;
    case F_SETFL: return set_flags(call, open_flag::append | open_flag::nonblocking, call.word(2));
    // No other process could hold a lock.
    case F_GETLK:
    case F_OFD_GETLK: return call.give(call.argument(2), std::int16_t{F_UNLCK});
    case F_SETLK:
    case F_SETLKW:
    case F_OFD_SETLK:
    case F_OFD_SETLKW: return 0;
    case F_SETPIPE_SZ:
    case F_GETPIPE_SZ:
        if (file_type(call.state.files.node(file->node).kind) != S_IFIFO) {
            return -EBADF;
        }
        return call.word(1) == F_SETPIPE_SZ && call.word(2) > pipe_capacity ? -EPERM
                                                                            : Result{pipe_capacity};
    default: return -EINVAL;
    }
}

/// Nothing is a terminal.
Result ioctl(Call& call) {
    enum Request : std::uint16_t {
        bytes_ready = 0x541b,
        set_nonblocking = 0x5421,
        keep_on_exec = 0x5450,
        close_on_exec = 0x5451,
    };
    const OpenFile* file = call.file(0);
    if (file == nullptr) {
        return -EBADF;
    }
    const Node& node = call.state.files.node(file->node);
    std::uint32_t value = 0;
    switch (call.word(1)) {
    case bytes_ready:
        if (node.kind != Node::Kind::file && node.kind != Node::Kind::pipe) {
            return -ENOTTY;
        }
        value = static_cast<std::uint32_t>(node.kind == Node::Kind::file ? node.size - file->offset
                                                                         : node.text.size());
        return call.give(call.argument(2), value);
    case set_nonblocking:
        return call.load(call.argument(2), value)
                   ? set_flags(call, open_flag::nonblocking, value != 0 ? ~0U : 0)
                   : -EFAULT;
    case keep_on_exec:
    case close_on_exec: return set_close_on_exec(call, call.word(1) == close_on_exec);
    default: return -ENOTTY;
    }
}

Result lseek(Call& call) {
    const OpenFile* file = call.file(0);
    if (file == nullptr) {
        return -EBADF;
    }
    const Node& node = call.state.files.node(file->node);
    if (node.kind != Node::Kind::file && node.kind != Node::Kind::folder) {
        return file_type(node.kind) == S_IFIFO ? -ESPIPE : 0;
    }
    std::uint64_t target = call.argument(1);
    switch (call.word(2)) {
    case SEEK_SET: break;
    case SEEK_CUR: target += file->offset; break;
    case SEEK_END: target += node.size; break;
    case SEEK_DATA:
    case SEEK_HOLE:
        if (target >= node.size) {
            return -ENXIO;
        }
        target = call.word(2) == SEEK_HOLE ? node.size : target;
        break;
    default: return -EINVAL;
    }
    if (static_cast<Result>(target) < 0) {
        return -EINVAL;
    }
    if (target != file->offset) {
        OpenFile& moved = call.state.descriptors.edit().at(call.word(0));
        moved.offset = target;
        moved.last_name.clear();
    }
    return static_cast<Result>(target);
}

Result nothing_to_do(Call& call) {
    return call.file(0) == nullptr ? -EBADF : 0;
}

} // namespace

SystemCalls calls_descriptors() {
    return {
        {23, dup},
        {24, dup3},
        {25, fcntl},
        {29, ioctl},
        {32, nothing_to_do}, // flock
        {57, close},
        {62, lseek},
        {81, always<0>},      // sync
        {82, nothing_to_do},  // fsync
        {83, nothing_to_do},  // fdatasync
        {84, nothing_to_do},  // sync_file_range
        {213, nothing_to_do}, // readahead
        {223, nothing_to_do}, // fadvise64
        {267, nothing_to_do}, // syncfs
        {436, close_range},
    };
}

} // namespace upset::sim::os
