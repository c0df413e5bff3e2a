// What the caches and main memory would hold, if they held data.
//
// The address space has what a load would see. For an ordinary line that gives every other copy,
// except those below a dirty one, so a dirty block stores what lies below it. A line whose copies
// disagree in any other way is *tracked*: each block that has it stores its own data, and main
// memory's copy is in the overlay. An invalid block stores its own data too.
#pragma once

#include "common/forcing.hpp"
#include "sim/memory/address_space.hpp"
#include "sim/memory/cell.hpp"
#include "sim/memory/originals.hpp"
#include "sim/memory/tag_array.hpp"

#include <map>

namespace upset::sim {

class Copies {
public:
    struct Image {
        PerCache<SharedArray<Line>::Image> blocks;
        std::map<PhysicalLine, Line> overlay;
        std::map<Cell, Forcing> held;

        [[nodiscard]] bool is_disturbed() const { return !overlay.empty() || !held.empty(); }
    };

    Copies(Arena& arena, AddressSpace& space, Originals& originals, const PerCache<TagArray>& tags,
           bool has_caches);

    /// A column is the lines that are congruent modulo the smallest way size. Only lines of one
    /// column can displace each other. It is disturbed while it has a tracked line or a held cell.
    [[nodiscard]] bool is_disturbed(PhysicalLine line) const {
        return disturbances_[line.value & (disturbances_.size() - 1)] != 0;
    }
    [[nodiscard]] bool is_disturbed() const { return !overlay_.empty() || !held_.empty(); }
    [[nodiscard]] bool is_tracked(PhysicalLine line) const { return overlay_.contains(line); }
    [[nodiscard]] bool has_held_cells() const { return !held_.empty(); }
    [[nodiscard]] const std::map<PhysicalLine, Line>& overlay() const { return overlay_; }
    /// The first tracked line that is not below `line`.
    [[nodiscard]] std::optional<PhysicalLine> next_tracked(PhysicalLine line) const;

    /// All that ordinary lines need: the L1D's block is about to become dirty, the L2's is about
    /// to become dirty with the L1D's data, and the kernel is writing.
    void keep_below(Slot l1d, const Line& bytes) { blocks_[Level::l1d].edit(l1d) = bytes; }
    void pass_down(Slot l1d, Slot l2) { blocks_[Level::l2].edit(l2) = blocks_[Level::l1d][l1d]; }
    void write_below(PhysicalLine line, std::size_t offset, std::span<const std::byte> bytes);

    /// In a disturbed column: track each line before its tags or data change, and settle after.
    void track(PhysicalLine line);
    /// Brings the address space up to date, and stops tracking the lines that no longer need it.
    void settle();

    /// These are for tracked lines and invalid blocks. Writes respect held cells.
    [[nodiscard]] const Line& contents(Place place) const;
    void write(Place place, std::size_t offset, std::span<const std::byte> bytes);
    void write_everywhere(PhysicalLine line, std::size_t offset, std::span<const std::byte> bytes);
    void strike(Cell cell, Forcing forcing);

    /// The copy that the line would be read from now, without any cache changing.
    [[nodiscard]] Place data_source(PhysicalLine line) const;
    [[nodiscard]] Place instruction_source(PhysicalLine line) const;

    /// Applies `forcing` to whatever is written to the cell from now on. Its line must be tracked.
    void hold(Cell cell, Forcing forcing);
    [[nodiscard]] Forcing held(Cell cell) const;

    Image snapshot();
    void restore(const Image& image);
    [[nodiscard]] bool equals(const Image& image) const;

private:
    [[nodiscard]] Slot find(Level level, PhysicalLine line, Slot from = 0) const {
        return has_caches_ ? tags_[level].find(line, from) : no_slot;
    }
    [[nodiscard]] Place source_below_l1(PhysicalLine line) const;
    [[nodiscard]] bool has_held_cell(Place place) const;
    [[nodiscard]] bool is_ordinary(PhysicalLine line) const;
    Line& edit(Place place);
    std::uint32_t& disturbances(Place place);
    void settle(PhysicalLine line);

    Arena& arena_;
    AddressSpace& space_;
    Originals& originals_;
    const PerCache<TagArray>& tags_;
    bool has_caches_;
    PerCache<SharedArray<Line>> blocks_;
    std::map<PhysicalLine, Line> overlay_;
    std::map<Cell, Forcing> held_;
    std::vector<std::uint32_t> disturbances_;
    std::vector<PhysicalLine> unsettled_;
};

} // namespace upset::sim
