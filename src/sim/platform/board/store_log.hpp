// The stores to one address, as a list whose copies share what they have in common.
#pragma once

#include "sim/platform/shared_map.hpp"

#include <vector>

namespace upset::sim::board {

struct LoggedStore {
    std::uint64_t time = 0;
    std::uint64_t value = 0;

    bool operator==(const LoggedStore&) const = default;
};

class StoreLog {
public:
    [[nodiscard]] std::size_t size() const { return size_; }
    void add(LoggedStore store) {
        chunks_.edit(size_ / chunk_size)[size_ % chunk_size] = store;
        ++size_;
    }
    /// Appends the stores from number `first` on.
    void copy_to(std::vector<LoggedStore>& list, std::size_t first = 0) const {
        for (; first < size_; first += chunk_size - (first % chunk_size)) {
            const std::size_t start = first / chunk_size * chunk_size;
            const Chunk& chunk = *chunks_.find(first / chunk_size);
            list.insert(list.end(), &chunk[first - start],
                        chunk.data() + std::min(chunk_size, size_ - start));
        }
    }

    bool operator==(const StoreLog&) const = default;

private:
    static constexpr std::size_t chunk_size = 256;
    using Chunk = std::array<LoggedStore, chunk_size>;

    os::SharedMap<Chunk> chunks_;
    std::size_t size_ = 0;
};

} // namespace upset::sim::board
