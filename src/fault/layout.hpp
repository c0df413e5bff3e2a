// How the cells of a structure are numbered, and how a site spells one.
#pragma once

#include "fault/fault.hpp"

#include <variant>
#include <vector>

namespace upset::fault {

/// Registers and queue entries, numbered in order.
struct NamedCells {
    struct Cell {
        std::string name;  ///< empty for a structure of one cell, such as `pc`
        std::string alias; ///< another spelling, or empty
        unsigned bits = 64;
        bool is_floating = false;
    };

    std::vector<Cell> cells;
};

/// `SET.WAY+BYTE` is cell (SET * ways + WAY) * block_size + BYTE. `valid.N+BYTE` lies in the N-th
/// valid block, modulo their number, at the moment of injection.
struct CacheCells {
    std::uint64_t sets = 0;
    std::uint64_t ways = 0;
    std::uint64_t block_size = 0;
    /// If not 0, the cells are the blocks' tag entries, `SET.WAY`, and `block_size` is 1.
    unsigned tag_entry_bits = 0;

    [[nodiscard]] unsigned cell_bits() const { return tag_entry_bits != 0 ? tag_entry_bits : 8; }
};

/// Bytes, numbered by their addresses.
struct AddressedCells {
    struct Range {
        std::uint64_t from = 0;
        std::uint64_t to = 0; ///< excluded
    };

    std::vector<Range> ranges;
};

using Layout = std::variant<NamedCells, CacheCells, AddressedCells>;

struct Position {
    std::uint64_t cell = 0;
    unsigned bits = 8;
    bool among_valid = false; ///< the cell's block is a choice among the valid ones
};

/// Throws InputError if the structure has no such cell.
Position find_position(const Layout& layout, const Site& site);
/// The same for a fault's site, which its mask must fit.
Position find_position(const Layout& layout, const Fault& fault);

/// Throws InputError unless the mask has some bits, all within the lowest `bits`.
void require_fit(const Fault& fault, unsigned bits);

/// The part of a site after the colon.
std::string spell_position(const Layout& layout, std::uint64_t cell, bool among_valid = false);

} // namespace upset::fault
