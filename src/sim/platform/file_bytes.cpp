#include "sim/platform/file_bytes.hpp"

#include <cstring>
#include <limits>

namespace upset::sim::os {
namespace {

std::uint32_t chunk_of(std::uint64_t offset) {
    return static_cast<std::uint32_t>(offset / FileBytes::chunk_size);
}

void read_base(std::string_view base, std::uint64_t offset, std::span<std::byte> bytes) {
    const auto present = std::as_bytes(
        std::span(base.substr(std::min<std::uint64_t>(offset, base.size()), bytes.size())));
    std::ranges::fill(bytes.subspan(present.size()), std::byte{0});
    std::copy_n(present.data(), present.size(), bytes.data());
}

} // namespace

void FileBytes::read(std::string_view base, std::uint64_t offset,
                     std::span<std::byte> bytes) const {
    while (!bytes.empty()) {
        const std::uint64_t within = offset % chunk_size;
        const std::size_t count = std::min<std::uint64_t>(bytes.size(), chunk_size - within);
        if (const Chunk* chunk = chunks_.find(chunk_of(offset))) {
            std::memcpy(bytes.data(), chunk->data() + within, count);
        } else {
            read_base(base, offset, bytes.first(count));
        }
        offset += count;
        bytes = bytes.subspan(count);
    }
}

void FileBytes::write(std::string_view base, std::uint64_t offset,
                      std::span<const std::byte> bytes) {
    while (!bytes.empty()) {
        const std::uint64_t within = offset % chunk_size;
        const std::size_t count = std::min<std::uint64_t>(bytes.size(), chunk_size - within);
        const bool from_base =
            offset - within < base.size() && chunks_.find(chunk_of(offset)) == nullptr;
        Chunk& chunk = chunks_.edit(chunk_of(offset));
        if (from_base) {
            read_base(base, offset - within, std::as_writable_bytes(std::span(chunk)));
        }
        std::memcpy(chunk.data() + within, bytes.data(), count);
        offset += count;
        bytes = bytes.subspan(count);
    }
}

void FileBytes::truncate(std::uint64_t size) {
    chunks_.erase(chunk_of(size + chunk_size - 1), std::numeric_limits<std::uint32_t>::max());
    if (chunks_.find(chunk_of(size)) != nullptr) {
        std::ranges::fill(std::span(chunks_.edit(chunk_of(size))).subspan(size % chunk_size), 0);
    }
}

} // namespace upset::sim::os
