// System calls that read and write.
#include "sim/platform/channel.hpp"
#include "sim/platform/status.hpp"

#include <sys/stat.h>

namespace upset::sim::os {
namespace {

constexpr std::uint64_t transfer_limit = 0x7fff'f000; // Linux's MAX_RW_COUNT
/// Linux refuses a buffer that reaches past this address, even if it would use only its start.
constexpr std::uint64_t user_limit = std::uint64_t{1} << 47;
constexpr std::size_t buffer_count_limit = 1024;
using Scratch = std::array<std::byte, 65536>;

enum class Direction : std::uint8_t { read, write };

/// Linux's `struct iovec`.
struct Buffer {
    std::uint64_t address;
    std::uint64_t size;
};

/// Applies `access` to as long a start of `bytes` as memory allows, and returns its length.
template <class Access>
std::size_t access_start(std::uint64_t address, std::span<std::byte> bytes, const Access& access) {
    if (access(VirtualAddress(address), bytes)) {
        return bytes.size();
    }
    std::size_t done = 0;
    while (done < bytes.size()) {
        const std::size_t count =
            std::min(bytes.size() - done, page_size - ((address + done) % page_size));
        if (!access(VirtualAddress(address + done), bytes.subspan(done, count))) {
            break;
        }
        done += count;
    }
    return done;
}

std::size_t copy_to_guest(Call& call, std::uint64_t address, std::span<std::byte> bytes) {
    return access_start(address, bytes, [&](VirtualAddress at, std::span<std::byte> part) {
        return call.memory.write(at, part);
    });
}

Result read_piece(Call& call, Channel& channel, std::uint64_t address, std::span<std::byte> bytes) {
    const Result available = channel.peek(bytes);
    if (available <= 0) {
        return available;
    }
    const std::size_t count = copy_to_guest(call, address, bytes.first(available));
    if (count == 0) {
        return -EFAULT;
    }
    channel.take(count);
    return static_cast<Result>(count);
}

Result write_piece(Call& call, Channel& channel, std::uint64_t address,
                   std::span<std::byte> bytes) {
    bytes = bytes.first(std::min(bytes.size(), channel.room()));
    if (bytes.empty() || channel.kind() == Node::Kind::full_device) {
        return channel.put({});
    }
    const std::size_t count =
        access_start(address, bytes, [&](VirtualAddress at, std::span<std::byte> part) {
            return call.memory.read(at, part);
        });
    return count == 0 ? -EFAULT : channel.put(bytes.first(count));
}

Result transfer(Call& call, Direction direction, Channel& channel,
                std::span<const Buffer> buffers) {
    std::uint64_t wanted = 0;
    for (const Buffer& buffer : buffers) {
        if (buffer.address > user_limit || buffer.size > user_limit - buffer.address) {
            return -EFAULT;
        }
        wanted += buffer.size;
    }
    // Buffers may overlap. Short counts keep the work within what memory could hold.
    wanted = std::min({wanted, transfer_limit, call.memory.physical_size()});
    if (direction == Direction::write && file_type(channel.kind()) == S_IFCHR &&
        channel.kind() != Node::Kind::full_device) {
        return static_cast<Result>(wanted); // without a look at the bytes
    }
    Scratch scratch;
    Result total = 0;
    for (const Buffer& buffer : buffers) {
        for (std::uint64_t done = 0; done < buffer.size && wanted > 0;) {
            const auto bytes =
                std::span(scratch).first(std::min({scratch.size(), buffer.size - done, wanted}));
            const Result count = direction == Direction::read
                                     ? read_piece(call, channel, buffer.address + done, bytes)
                                     : write_piece(call, channel, buffer.address + done, bytes);
            if (count <= 0) {
                return total != 0 ? total : count;
            }
            done += count;
            total += count;
            wanted -= count;
        }
    }
    return total;
}

/// 0 if the argument's descriptor allows the transfer, or else the error.
Result check(const Call& call, unsigned index, Direction direction,
             std::optional<std::uint64_t> position) {
    const OpenFile* file = call.file(index);
    if (position && static_cast<Result>(*position) < 0) {
        return -EINVAL;
    }
    if (file == nullptr) {
        return -EBADF;
    }
    if (position && file_type(call.state.files.node(file->node).kind) == S_IFIFO) {
        return -ESPIPE;
    }
    const bool allowed = direction == Direction::read ? file->readable() : file->writable();
    return allowed ? 0 : -EBADF;
}

enum class Offset : std::uint8_t { own, given, given_unless_minus_one };

std::optional<std::uint64_t> position_of(const Call& call, Offset offset) {
    const bool given = offset == Offset::given || (offset != Offset::own && call.offset(3) != -1);
    return given ? std::optional(call.argument(3)) : std::nullopt;
}

template <Direction Way, Offset Where>
Result one_buffer(Call& call) {
    const auto position = position_of(call, Where);
    if (const Result error = check(call, 0, Way, position)) {
        return error;
    }
    Channel channel(call, call.word(0), position);
    return transfer(call, Way, channel, std::array{Buffer{call.argument(1), call.argument(2)}});
}

template <Direction Way, Offset Where>
Result many_buffers(Call& call) {
    const auto position = position_of(call, Where);
    if (const Result error = check(call, 0, Way, position)) {
        return error;
    }
    if (call.word(2) > buffer_count_limit) {
        return -EINVAL;
    }
    std::array<Buffer, buffer_count_limit> storage;
    const auto buffers = std::span(storage).first(call.word(2));
    if (!buffers.empty() &&
        !call.memory.read(VirtualAddress(call.argument(1)), std::as_writable_bytes(buffers))) {
        return -EFAULT;
    }
    Channel channel(call, call.word(0), position);
    return transfer(call, Way, channel, buffers);
}

/// One side of a copy between descriptors: which argument, and where its offset is, if anywhere.
struct End {
    unsigned index;
    std::uint64_t position_address;
    std::optional<std::uint64_t> position = std::nullopt;
};

Result prepare(const Call& call, End& end, Direction direction) {
    if (end.position_address != 0 && !call.load(end.position_address, end.position.emplace())) {
        return -EFAULT;
    }
    return check(call, end.index, direction, end.position);
}

Result pump(Channel& source, Channel& sink, std::uint64_t wanted) {
    Scratch scratch;
    Result total = 0;
    while (wanted > 0) {
        Result count = source.peek(std::span(scratch).first(std::min(scratch.size(), wanted)));
        count = count <= 0 ? count : sink.put(std::span(scratch).first(count));
        if (count <= 0) {
            return total != 0 ? total : count;
        }
        source.take(count);
        total += count;
        wanted -= count;
    }
    return total;
}

Result copy(Call& call, End from, End to, std::uint64_t wanted) {
    if (const Result error = prepare(call, from, Direction::read)) {
        return error;
    }
    if (const Result error = prepare(call, to, Direction::write)) {
        return error;
    }
    Channel source(call, call.word(from.index), from.position);
    Channel sink(call, call.word(to.index), to.position);
    if (source.kind() != Node::Kind::file ||
        (call.file(to.index)->flags & open_flag::append) != 0) {
        return -EINVAL;
    }
    const std::uint64_t size = call.state.files.node(call.file(from.index)->node).size;
    const std::uint64_t left = size - std::min(size, source.position());
    const Result total = pump(source, sink, std::min({wanted, left, transfer_limit}));
    return call.give_if_wanted(from.position_address, source.position()) != 0 ||
                   call.give_if_wanted(to.position_address, sink.position()) != 0
               ? -EFAULT
               : total;
}

Result sendfile(Call& call) {
    return copy(call, {1, call.argument(2)}, {0, 0}, call.argument(3));
}

Result copy_file_range(Call& call) {
    return call.word(5) != 0
               ? -EINVAL
               : copy(call, {0, call.argument(1)}, {2, call.argument(3)}, call.argument(4));
}

Result getrandom(Call& call) {
    if ((call.word(2) & ~7U) != 0) {
        return -EINVAL;
    }
    std::array<std::byte, page_size> scratch;
    const std::uint64_t wanted = std::min(call.argument(1), transfer_limit);
    std::uint64_t done = 0;
    while (done < wanted) {
        const auto bytes = std::span(scratch).first(std::min(scratch.size(), wanted - done));
        call.state.draw_random(bytes);
        const std::size_t count = copy_to_guest(call, call.argument(0) + done, bytes);
        done += count;
        if (count < bytes.size()) {
            break;
        }
    }
    return done == 0 && wanted != 0 ? -EFAULT : static_cast<Result>(done);
}

} // namespace

SystemCalls calls_transfer() {
    return {
        {63, one_buffer<Direction::read, Offset::own>},
        {64, one_buffer<Direction::write, Offset::own>},
        {65, many_buffers<Direction::read, Offset::own>},
        {66, many_buffers<Direction::write, Offset::own>},
        {67, one_buffer<Direction::read, Offset::given>},
        {68, one_buffer<Direction::write, Offset::given>},
        {69, many_buffers<Direction::read, Offset::given>},
        {70, many_buffers<Direction::write, Offset::given>},
        {71, sendfile},
        {278, getrandom},
        {285, copy_file_range},
        {286, many_buffers<Direction::read, Offset::given_unless_minus_one>},
        {287, many_buffers<Direction::write, Offset::given_unless_minus_one>},
    };
}

} // namespace upset::sim::os
