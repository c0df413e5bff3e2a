// The pages of a snapshot, in a tree that shares whatever has not changed with other snapshots.
#pragma once

#include "sim/memory/line.hpp"

#include <functional>
#include <memory>

namespace upset::sim {

using PageBytes = std::array<std::byte, page_size>;

struct Mapping {
    std::uint32_t frame = 0;
    Permissions permissions = 0;
    bool exists = false;

    bool operator==(const Mapping&) const = default;
};

struct StoredPage {
    Mapping mapping;
    std::shared_ptr<const PageBytes> bytes; ///< null for a page that was never written

    bool operator==(const StoredPage&) const = default;
};

class PageTree {
public:
    [[nodiscard]] const StoredPage& at(std::uint64_t page) const;

    /// A tree in which each of the sorted `pages` is what `contents` gives for it.
    [[nodiscard]] PageTree with(std::span<const std::uint64_t> pages,
                                const std::function<StoredPage(std::uint64_t)>& contents) const;

    /// Visits the pages that the two trees do not share.
    void for_each_unshared(const PageTree& other,
                           const std::function<void(std::uint64_t)>& visit) const;

private:
    std::shared_ptr<const void> root_;
};

} // namespace upset::sim
