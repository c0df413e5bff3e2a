// The bytes that a guest has written to one file or stream.
#pragma once

#include "sim/platform/shared_map.hpp"

#include <span>
#include <string_view>

namespace upset::sim::os {

/// Chunks that lie over `base`, the host's bytes, after which come zeros. It keeps no size.
class FileBytes {
public:
    static constexpr std::uint64_t chunk_size = 4096;
    static constexpr std::uint64_t size_limit = chunk_size << 31;

    void read(std::string_view base, std::uint64_t offset, std::span<std::byte> bytes) const;
    void write(std::string_view base, std::uint64_t offset, std::span<const std::byte> bytes);
    /// Forgets what was written from `size` on.
    void truncate(std::uint64_t size);
    [[nodiscard]] bool empty() const { return chunks_ == SharedMap<Chunk>(); }

    bool operator==(const FileBytes&) const = default;

private:
    using Chunk = std::array<unsigned char, chunk_size>;

    SharedMap<Chunk> chunks_;
};

} // namespace upset::sim::os
