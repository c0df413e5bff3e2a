#include "sim/memory/page_tree.hpp"

#include <algorithm>

namespace upset::sim {
namespace {

constexpr unsigned index_bits = 5;
constexpr std::uint64_t fanout = std::uint64_t{1} << index_bits;
constexpr unsigned root_height = 4;
static_assert(address_space_size / page_size <= fanout << (index_bits * root_height));

/// Points to a Leaf at height 0, and to a Branch above. Null stands for nothing mapped.
using Link = std::shared_ptr<const void>;
using Leaf = std::array<StoredPage, fanout>;
using Branch = std::array<Link, fanout>;

template <class Node>
const Node& follow(const Link& link) {
    static const Node empty{};
    return link ? *static_cast<const Node*>(link.get()) : empty;
}

std::uint64_t index_at(std::uint64_t page, unsigned height) {
    return (page >> (index_bits * height)) % fanout;
}

Link replace(const Link& link, unsigned height, std::span<const std::uint64_t> pages,
             const std::function<StoredPage(std::uint64_t)>& contents) {
    if (height == 0) {
        auto leaf = std::make_shared<Leaf>(follow<Leaf>(link));
        for (const std::uint64_t page : pages) {
            (*leaf)[index_at(page, 0)] = contents(page);
        }
        return leaf;
    }
    auto branch = std::make_shared<Branch>(follow<Branch>(link));
    while (!pages.empty()) {
        const std::uint64_t index = index_at(pages.front(), height);
        const auto end = std::ranges::partition_point(
            pages, [&](std::uint64_t page) { return index_at(page, height) == index; });
        (*branch)[index] = replace((*branch)[index], height - 1, {pages.begin(), end}, contents);
        pages = {end, pages.end()};
    }
    return branch;
}

void compare(const Link& a, const Link& b, unsigned height, std::uint64_t prefix,
             const std::function<void(std::uint64_t)>& visit) {
    if (a == b) {
        return;
    }
    for (std::uint64_t index = 0; index < fanout; ++index) {
        const std::uint64_t path = (prefix * fanout) + index;
        if (height > 0) {
            compare(follow<Branch>(a)[index], follow<Branch>(b)[index], height - 1, path, visit);
        } else if (follow<Leaf>(a)[index] != follow<Leaf>(b)[index]) {
            visit(path);
        }
    }
}

} // namespace

const StoredPage& PageTree::at(std::uint64_t page) const {
    const Link* link = &root_;
    for (unsigned height = root_height; height > 0; --height) {
        link = &follow<Branch>(*link)[index_at(page, height)];
    }
    return follow<Leaf>(*link)[index_at(page, 0)];
}

PageTree PageTree::with(std::span<const std::uint64_t> pages,
                        const std::function<StoredPage(std::uint64_t)>& contents) const {
    PageTree result;
    result.root_ = pages.empty() ? root_ : replace(root_, root_height, pages, contents);
    return result;
}

void PageTree::for_each_unshared(const PageTree& other,
                                 const std::function<void(std::uint64_t)>& visit) const {
    compare(root_, other.root_, root_height, 0, visit);
}

} // namespace upset::sim
