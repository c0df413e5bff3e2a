#include "sim/memory/address_space.hpp"

#include <algorithm>
#include <cstring>
#include <unistd.h>

namespace upset::sim {
namespace {

/// Erased pages are mostly written again soon, so host memory goes back only in bulk.
constexpr std::size_t erased_pages_kept = 16384;

} // namespace

AddressSpace::AddressSpace(Arena& arena, std::uint64_t physical_size)
    : arena_(arena), frame_count_(physical_size / page_size), page_space_(pages * sizeof(Page)),
      owner_space_(frame_count_ * sizeof(std::uint32_t)), pages_(page_space_.at<Page>()),
      owners_(owner_space_.at<std::uint32_t>()), frames_(frame_count_) {}

std::optional<VirtualLine> AddressSpace::owner(PhysicalLine line) const {
    const std::uint64_t frame = line.value / lines_per_page;
    if (frame >= frame_count_) {
        return std::nullopt;
    }
    const std::uint64_t page = owners_[frame];
    if (!mapping(page).exists || mapping(page).frame != frame) {
        return std::nullopt;
    }
    return first_line_of(page) + (line.value % lines_per_page);
}

void AddressSpace::map(std::uint64_t page, Permissions permissions) {
    list_change(page);
    replace(page, {{frames_.take(), permissions, true}, nullptr});
}

void AddressSpace::map_flat(std::uint64_t page) {
    list_change(page);
    replace(page, {{static_cast<std::uint32_t>(page), may_read | may_write | may_execute, true},
                   nullptr});
}

void AddressSpace::unmap(std::uint64_t page) {
    list_change(page);
    frames_.give_back(mapping(page).frame);
    replace(page, {});
}

void AddressSpace::protect(std::uint64_t page, Permissions permissions) {
    list_change(page);
    pages_[page].mapping.permissions = permissions;
    arena_.revoke_page(page);
    arena_.note_page_change(page);
}

AddressSpace::Image AddressSpace::snapshot() {
    std::ranges::sort(changed_);
    base_ = base_.with(changed_, [this](std::uint64_t page) {
        pages_[page].changed = false;
        arena_.revoke_page(Access::store, page);
        return StoredPage{mapping(page), pages_[page].written
                                             ? std::make_shared<const PageBytes>(bytes(page))
                                             : nullptr};
    });
    changed_.clear();
    return {base_, frames_};
}

void AddressSpace::restore(const Image& image) {
    base_.for_each_unshared(image.pages, [this](std::uint64_t page) { list_change(page); });
    for (const std::uint64_t page : changed_) {
        replace(page, image.pages.at(page));
        pages_[page].changed = false;
    }
    changed_.clear();
    base_ = image.pages;
    frames_ = image.frames;
}

bool AddressSpace::for_each_difference(const Image& image, const DifferenceVisitor& visit) {
    static constexpr PageBytes zeros{};
    if (frames_ != image.frames) {
        return false;
    }
    base_.for_each_unshared(image.pages, [this](std::uint64_t page) { list_change(page); });
    return std::ranges::all_of(changed_, [&](std::uint64_t page) {
        const StoredPage& stored = image.pages.at(page);
        if (stored.mapping != mapping(page)) {
            return false;
        }
        const std::byte* ours = pages_[page].written ? bytes(page).data() : zeros.data();
        const std::byte* theirs = stored.bytes ? stored.bytes->data() : zeros.data();
        if (ours == theirs || std::memcmp(ours, theirs, page_size) == 0) {
            return true;
        }
        std::uint64_t lines = 0;
        for (std::size_t line = 0; line < lines_per_page; ++line) {
            const std::size_t offset = line * line_size;
            const bool differs = std::memcmp(ours + offset, theirs + offset, line_size) != 0;
            lines |= std::uint64_t{differs ? 1U : 0U} << line;
        }
        return visit(page, lines);
    });
}

void AddressSpace::list_change(std::uint64_t page) {
    if (!pages_[page].changed) {
        pages_[page].changed = true;
        changed_.push_back(page);
    }
}

void AddressSpace::replace(std::uint64_t page, const StoredPage& stored) {
    if (stored.bytes) {
        bytes(page) = *stored.bytes;
        pages_[page].written = true;
    } else if (pages_[page].written) {
        erase(page);
    }
    pages_[page].mapping = stored.mapping;
    if (stored.mapping.exists) {
        owners_[stored.mapping.frame] = page;
    }
    arena_.revoke_page(page);
    arena_.note_page_change(page);
}

void AddressSpace::erase(std::uint64_t page) {
    bytes(page) = {};
    pages_[page].written = false;
    erased_.push_back(page);
    if (erased_.size() < erased_pages_kept) {
        return;
    }
    // A larger host page holds neighbours too, which releasing it would wipe.
    if (sysconf(_SC_PAGESIZE) == page_size) {
        std::ranges::sort(erased_);
        erased_.erase(std::ranges::unique(erased_).begin(), erased_.end());
        for (const std::uint64_t old : erased_) {
            if (!pages_[old].written) {
                Reservation::release(bytes(old).data(), page_size);
            }
        }
    }
    erased_.clear();
}

PageBytes& AddressSpace::bytes(std::uint64_t page) const {
    return *reinterpret_cast<PageBytes*>(arena_.host(VirtualAddress(page * page_size)));
}

} // namespace upset::sim
