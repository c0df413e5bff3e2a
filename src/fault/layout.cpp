#include "fault/layout.hpp"

#include "common/error.hpp"
#include "common/numbers.hpp"
#include "common/text.hpp"
#include "fault/syntax.hpp"

#include <array>
#include <charconv>

namespace upset::fault {
namespace {

std::string hexadecimal(std::uint64_t value) {
    std::array<char, 16> digits{};
    char* const end = std::to_chars(digits.data(), digits.data() + digits.size(), value, 16).ptr;
    return "0x" + std::string(digits.data(), end);
}

[[noreturn]] void refuse(const Site& site, const std::string& remedy) {
    throw InputError("there is no site " + in_quotes(to_string(site)) + "; " + remedy);
}

std::uint64_t index_below(std::uint64_t bound, std::string_view text, const Site& site,
                          const std::string& what) {
    const std::uint64_t index = parse_integer(text, what);
    if (index >= bound) {
        refuse(site, what + " must be from 0 to " + std::to_string(bound - 1));
    }
    return index;
}

Position find_in(const NamedCells& layout, const Site& site) {
    const std::string name = lower_case(site.position);
    for (std::size_t index = 0; index < layout.cells.size(); ++index) {
        const NamedCells::Cell& cell = layout.cells[index];
        if (name == cell.name || (name == cell.alias && !name.empty())) {
            return {index, cell.bits};
        }
    }
    if (layout.cells.empty()) {
        refuse(site, "the structure is empty on this machine");
    }
    if (layout.cells.front().name.empty()) {
        refuse(site, "write only " + site.structure);
    }
    refuse(site, "name one from " + site.structure + ':' + layout.cells.front().name + " to " +
                     site.structure + ':' + layout.cells.back().name);
}

Position find_in(const CacheCells& layout, const Site& site) {
    const std::vector<std::string_view> parts = split(site.position, '+');
    const std::vector<std::string_view> block = split(parts.front(), '.');
    const bool has_bytes = layout.tag_entry_bits == 0;
    if (parts.size() != (has_bytes ? 2 : 1) || block.size() != 2) {
        refuse(site, "write " + site.structure + (has_bytes ? ":SET.WAY+BYTE" : ":SET.WAY"));
    }
    const std::uint64_t byte =
        has_bytes ? index_below(layout.block_size, parts[1], site, "the byte") : 0;
    if (block[0] == "valid") {
        const std::uint64_t choices = ~std::uint64_t{0} / layout.block_size;
        const std::uint64_t choice = index_below(choices, block[1], site, "the block");
        return {(choice * layout.block_size) + byte, layout.cell_bits(), true};
    }
    const std::uint64_t set = index_below(layout.sets, block[0], site, "the set");
    const std::uint64_t way = index_below(layout.ways, block[1], site, "the way");
    return {(((set * layout.ways) + way) * layout.block_size) + byte, layout.cell_bits()};
}

Position find_in(const AddressedCells& layout, const Site& site) {
    const std::uint64_t address = parse_integer(site.position, "an address");
    std::vector<std::string> ranges;
    for (const auto& [from, to] : layout.ranges) {
        if (from <= address && address < to) {
            return {address};
        }
        ranges.push_back("from " + hexadecimal(from) + " to " + hexadecimal(to - 1));
    }
    refuse(site, "the address must be " + join(ranges, " or "));
}

} // namespace

Position find_position(const Layout& layout, const Site& site) {
    return std::visit([&](const auto& cells) { return find_in(cells, site); }, layout);
}

void require_fit(const Fault& fault, unsigned bits) {
    const std::uint64_t mask = fault.effect.mask;
    if (mask == 0 || (bits < 64 && mask >> bits != 0)) {
        throw InputError("the mask " + hexadecimal(mask) + " does not fit " +
                         in_quotes(to_string(fault.site)) + "; set some of its " +
                         std::to_string(bits) + " bits");
    }
}

Position find_position(const Layout& layout, const Fault& fault) {
    const Position position = find_position(layout, fault.site);
    require_fit(fault, position.bits);
    return position;
}

std::string spell_position(const Layout& layout, std::uint64_t cell, bool among_valid) {
    if (const auto* named = std::get_if<NamedCells>(&layout)) {
        return named->cells.at(cell).name;
    }
    const auto* cache = std::get_if<CacheCells>(&layout);
    if (cache == nullptr) {
        return hexadecimal(cell);
    }
    const std::uint64_t block = cell / cache->block_size;
    const std::string byte =
        cache->tag_entry_bits != 0 ? "" : '+' + std::to_string(cell % cache->block_size);
    if (among_valid) {
        return "valid." + std::to_string(block) + byte;
    }
    return std::to_string(block / cache->ways) + '.' + std::to_string(block % cache->ways) + byte;
}

} // namespace upset::fault
