// A map from numbers to values in which copying, changing and comparing cost what has changed.
#pragma once

#include "sim/platform/shared.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

namespace upset::sim::os {

/// A radix tree whose shape depends on its keys alone, and whose copies share subtrees.
template <class T>
class SharedMap {
public:
    using Key = std::uint32_t;

    [[nodiscard]] const T* find(Key key) const {
        const void* node = holds(key) ? root_.get() : nullptr;
        for (unsigned level = height_; level > 0 && node != nullptr; --level) {
            node = branch(node)[digit(key, level)].get();
        }
        return static_cast<const T*>(node);
    }

    /// The value, which is made if need be.
    T& edit(Key key) {
        for (; !holds(key); ++height_) {
            if (root_) {
                root_ = std::make_shared<Branch>(Branch{std::move(root_)});
            }
        }
        Link* link = &root_;
        for (unsigned level = height_; level > 0; --level) {
            link = &unshare<Branch>(*link)[digit(key, level)];
        }
        return unshare<T>(*link);
    }

    /// Erases the keys from `first` to `last`, both included.
    void erase(Key first, Key last) {
        erase(root_, height_, 0, first, last);
        while (height_ > 0 && (!root_ || std::all_of(branch(root_.get()).begin() + 1,
                                                     branch(root_.get()).end(), is_null))) {
            root_ = root_ ? Link(branch(root_.get())[0]) : nullptr;
            --height_;
        }
    }

    /// Calls `visit(key, value)` in the order of the keys.
    template <class Visit>
    void for_each(const Visit& visit) const {
        for_each(root_.get(), height_, 0, visit);
    }

    bool operator==(const SharedMap& other) const {
        return height_ == other.height_ && equal(root_.get(), other.root_.get(), height_);
    }

private:
    static constexpr unsigned digit_bits = 4;
    static constexpr unsigned width = 1U << digit_bits;
    using Link = std::shared_ptr<void>; ///< to a T at level 0, and to a Branch above
    using Branch = std::array<Link, width>;

    static bool is_null(const Link& link) { return !link; }
    static const Branch& branch(const void* node) { return *static_cast<const Branch*>(node); }
    static std::uint64_t span(unsigned level) { return std::uint64_t{1} << (level * digit_bits); }
    static unsigned digit(Key key, unsigned level) {
        return (key >> ((level - 1) * digit_bits)) % width;
    }
    [[nodiscard]] bool holds(Key key) const { return key < span(height_); }

    static void erase(Link& link, unsigned level, std::uint64_t base, Key first, Key last) {
        const std::uint64_t top = base + span(level) - 1;
        if (!link || top < first || base > last) {
            return;
        }
        if (base < first || top > last) {
            auto& children = unshare<Branch>(link);
            for (unsigned index = 0; index < width; ++index) {
                erase(children[index], level - 1, base + (index * span(level - 1)), first, last);
            }
            if (!std::ranges::all_of(children, is_null)) {
                return;
            }
        }
        link.reset();
    }

    template <class Visit>
    static void for_each(const void* node, unsigned level, Key prefix, const Visit& visit) {
        if (node != nullptr && level == 0) {
            visit(prefix, *static_cast<const T*>(node));
        } else if (node != nullptr) {
            for (unsigned index = 0; index < width; ++index) {
                for_each(branch(node)[index].get(), level - 1, (prefix * width) + index, visit);
            }
        }
    }

    static bool equal(const void* a, const void* b, unsigned level) {
        if (a == b || a == nullptr || b == nullptr) {
            return a == b;
        }
        if (level == 0) {
            return *static_cast<const T*>(a) == *static_cast<const T*>(b);
        }
        return std::ranges::equal(branch(a), branch(b), [&](const Link& x, const Link& y) {
            return equal(x.get(), y.get(), level - 1);
        });
    }

    Link root_;
    unsigned height_ = 0;
};

} // namespace upset::sim::os
