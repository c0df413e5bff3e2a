// Keeps the bytes of the host's files and of stdin, and digests them.
#include "common/error.hpp"
#include "sim/memory/reservation.hpp"
#include "sim/platform/host_files.hpp"
#include "sim/platform/host_io.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <filesystem>

namespace upset::sim {

using Kind = os::Node::Kind;

namespace {

std::string digest(std::string_view bytes) {
    const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
    return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

/// 0 unless it is a regular file.
std::uint64_t bytes_left(int descriptor) {
    struct stat status{};
    if (::fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode)) {
        return 0;
    }
    return status.st_size - std::min(status.st_size, ::lseek(descriptor, 0, SEEK_CUR));
}

/// Page faults are most of the cost of reading a large file.
void prefer_huge_pages(std::string& buffer) {
    constexpr std::size_t huge_page = 2 << 20;
    void* start = buffer.data();
    std::size_t size = buffer.capacity();
    if (std::align(huge_page, huge_page, start, size) != nullptr) {
        sim::Reservation::prefer_huge_pages(static_cast<std::byte*>(start),
                                            size - (size % huge_page));
    }
}

/// All that a guest can tell about a file.
std::string describe(const HostFiles::File& file) {
    std::string text =
        fmt::format("{} {:o} {} {}", static_cast<int>(file.node.kind), file.node.mode,
                    file.node.size, file.bytes ? digest(*file.bytes) : "");
    if (file.node.kind == Kind::symlink) {
        text += file.node.text;
    }
    for (const auto& [name, id] : file.children) {
        text += id == os::no_node ? "" : name + '/';
    }
    return text;
}

} // namespace

void HostFiles::open_stdin(const std::optional<std::string>& path) {
    File& input = edit(os::stdin_node);
    input.node.kind = Kind::input_stream;
    const os::HostDescriptor named(path ? ::open(path->c_str(), O_RDONLY | O_CLOEXEC) : -1);
    int error = path && !named ? errno : 0;
    const int descriptor = path ? named.get() : STDIN_FILENO;
    // A redirected file stays seekable, as programs that rewind their input need.
    const std::uint64_t size = bytes_left(descriptor);
    if (size > 0 && size <= input_limit && ::lseek(descriptor, 0, SEEK_CUR) == 0) {
        input.node.kind = Kind::file;
        input.node.size = input.node.host_bytes = size;
    }
    if (named) {
        error = keep(input, descriptor);
    }
    if (path && error != 0) {
        throw InputError(fmt::format("cannot read {} for stdin: {}; name a readable file", *path,
                                     std::generic_category().message(error)));
    }
}

int HostFiles::keep(File& file, int descriptor) {
    const std::uint64_t room = input_limit - bytes_kept_;
    std::string bytes;
    const std::uint64_t expected = std::max(file.node.size, bytes_left(descriptor));
    if (expected <= room) {
        bytes.reserve(expected);
        prefer_huge_pages(bytes);
        if (const int error = os::read_all(descriptor, room, bytes)) {
            return error;
        }
    }
    if (std::max<std::uint64_t>(bytes.size(), expected) > room) {
        throw InputError(fmt::format(
            "with {}, the program's input passes the limit of 1 GiB; give it less", file.path));
    }
    if (file.node.kind == Kind::file) {
        bytes.resize(file.node.size); // the guest may have seen the size already
    }
    bytes_kept_ += bytes.size();
    file.bytes = std::move(bytes);
    file.seen = true;
    return 0;
}

bool HostFiles::load(os::NodeId id) {
    if (sealed_ || file(id).bytes) {
        return file(id).bytes.has_value();
    }
    File& wanted = edit(id);
    if (id == os::stdin_node) {
        if (::isatty(STDIN_FILENO) != 0 || keep(wanted, STDIN_FILENO) != 0) {
            wanted.bytes.emplace(wanted.node.size, '\0');
            wanted.seen = true;
        }
        return true;
    }
    const os::HostDescriptor descriptor(
        ::open(wanted.path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
    return descriptor && keep(wanted, descriptor.get()) == 0;
}

bool HostFiles::stdin_is_live() const {
    return !sealed_ && !file(os::stdin_node).bytes;
}

void HostFiles::set_program(const program::Program& program) {
    if (!sealed_) {
        std::error_code ignored;
        edit(program_link_).node.text = std::filesystem::weakly_canonical(program.path(), ignored);
        program_digest_ = digest(program.bytes());
    }
}

std::vector<std::pair<std::string, std::string>> HostFiles::digests() const {
    std::vector<std::pair<std::string, std::string>> result{{"<program>", program_digest_}};
    if (location_revealed_) {
        result.emplace_back("<working folder>", digest(file(start_folder_).path));
    }
    for (const File& each : files_) {
        if (each.node.kind == Kind::folder ? each.listed : each.seen) {
            result.emplace_back(short_name(each.path), digest(describe(each)));
        }
    }
    std::ranges::sort(result);
    return result;
}

} // namespace upset::sim
