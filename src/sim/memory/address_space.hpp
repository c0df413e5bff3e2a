// The one architectural copy of memory: pages, their frames, and snapshots of them.
#pragma once

#include "sim/memory/arena.hpp"
#include "sim/memory/frame_pool.hpp"
#include "sim/memory/page_tree.hpp"

namespace upset::sim {

/// Pages are passed by number, and must lie inside the address space.
class AddressSpace {
public:
    static constexpr std::uint64_t pages = address_space_size / page_size;

    struct Image {
        PageTree pages;
        FramePool frames;
    };

    AddressSpace(Arena& arena, std::uint64_t physical_size);

    [[nodiscard]] const Mapping& mapping(std::uint64_t page) const { return pages_[page].mapping; }
    [[nodiscard]] std::uint64_t physical_size() const { return frame_count_ * page_size; }
    [[nodiscard]] std::uint64_t free_frames() const { return frames_.free(); }

    /// The line must be mapped.
    [[nodiscard]] PhysicalLine translate(VirtualLine line) const {
        return PhysicalLine((mapping(page_of(line)).frame * lines_per_page) +
                            (line.value % lines_per_page));
    }
    /// Nothing, if no page has the line's frame.
    [[nodiscard]] std::optional<VirtualLine> owner(PhysicalLine line) const;

    /// The page must be unmapped, and a frame free.
    void map(std::uint64_t page, Permissions permissions);
    /// To the frame of its own number, for good. No page may be mapped in the other way.
    void map_flat(std::uint64_t page);
    void unmap(std::uint64_t page);
    void protect(std::uint64_t page, Permissions permissions);

    /// Every write to the arena goes through here, or through a grant that followed this.
    Line& edit(VirtualLine line) {
        if (const std::uint64_t page = page_of(line); !is_being_edited(page)) {
            list_change(page);
            pages_[page].written = true;
        }
        arena_.note_change(line);
        return arena_.line(line);
    }

    /// Whether writes to the page are already accounted for, so that they may be granted.
    [[nodiscard]] bool is_being_edited(std::uint64_t page) const {
        return pages_[page].changed && pages_[page].written;
    }

    /// These cost what has changed since the last snapshot or restore, and between the images.
    Image snapshot();
    void restore(const Image& image);

    /// Takes a page, and a bit for each of its lines that differs.
    using DifferenceVisitor = std::function<bool(std::uint64_t, std::uint64_t)>;
    bool for_each_difference(const Image& image, const DifferenceVisitor& visit);

private:
    struct Page {
        Mapping mapping;
        bool written; ///< otherwise it holds zeros
        bool changed; ///< since `base_`
    };

    void list_change(std::uint64_t page);
    void replace(std::uint64_t page, const StoredPage& stored);
    void erase(std::uint64_t page);
    [[nodiscard]] PageBytes& bytes(std::uint64_t page) const;

    Arena& arena_;
    std::uint64_t frame_count_;
    Reservation page_space_;
    Reservation owner_space_;
    Page* pages_;
    std::uint32_t* owners_; ///< the last page that had each frame
    FramePool frames_;
    PageTree base_;
    std::vector<std::uint64_t> changed_;
    std::vector<std::uint64_t> erased_;
};

} // namespace upset::sim
