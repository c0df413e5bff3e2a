// An array whose snapshots share the blocks that have not changed between them.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace upset::sim {

template <class T>
class SharedArray {
    static constexpr std::size_t block_size = 2048 / sizeof(T);
    using Block = std::array<T, block_size>;
    using Blocks = std::vector<std::shared_ptr<const Block>>; ///< null for one never changed

public:
    using Image = std::shared_ptr<const Blocks>;

    explicit SharedArray(std::size_t size)
        : changed_((size + block_size - 1) / block_size), items_(changed_.size() * block_size),
          base_(std::make_shared<const Blocks>(changed_.size())) {}

    const T& operator[](std::size_t index) const { return items_[index]; }
    T& edit(std::size_t index) {
        changed_[index / block_size] = Change::some;
        return items_[index];
    }

    /// `count` is at most a block's.
    std::span<T> edit(std::size_t first, std::size_t count) {
        edit(first + count - 1);
        return {&edit(first), count};
    }

    Image snapshot() {
        auto blocks = std::make_shared<Blocks>(*base_);
        for (std::size_t index = 0; index < changed_.size(); ++index) {
            if (std::exchange(changed_[index], Change::none) == Change::some) {
                auto block = std::make_shared_for_overwrite<Block>();
                std::copy_n(&items_[index * block_size], block_size, block->begin());
                (*blocks)[index] = std::move(block);
            }
        }
        base_ = std::move(blocks);
        return base_;
    }

    void restore(const Image& image) {
        for (std::size_t index = 0; index < changed_.size(); ++index) {
            const auto& block = (*image)[index];
            if (std::exchange(changed_[index], Change::none) == Change::some ||
                block != (*base_)[index]) {
                std::ranges::copy(block ? *block : untouched, &items_[index * block_size]);
            }
        }
        base_ = image;
    }

    [[nodiscard]] bool equals(const Image& image) const {
        for (std::size_t index = 0; index < changed_.size(); ++index) {
            const auto& block = (*image)[index];
            const Block& theirs = block ? *block : untouched;
            if ((changed_[index] == Change::some || block != (*base_)[index]) &&
                !std::equal(theirs.begin(), theirs.end(), &items_[index * block_size])) {
                return false;
            }
        }
        return true;
    }

private:
    static constexpr Block untouched{};

    /// Not a character type, whose stores the compiler must assume to alias everything.
    enum class Change : std::uint8_t { none, some };

    std::vector<Change> changed_;
    std::vector<T> items_;
    Image base_;
};

} // namespace upset::sim
