#include "campaign/spaces.hpp"

#include "common/error.hpp"
#include "common/numbers.hpp"
#include "common/text.hpp"

#include <algorithm>
#include <fmt/core.h>
#include <map>

namespace upset::campaign {
namespace {

using fault::Site;

/// So many that their remainder by any number of valid blocks is as good as uniform.
constexpr std::uint64_t valid_block_choices = std::uint64_t{1} << 40;

FaultSpace whole(std::vector<CellGroup> groups) {
    FaultSpace space{std::move(groups)};
    for (const CellGroup& group : space.groups) {
        space.bits += group.cells * group.cell_bits;
    }
    return space;
}

Site memory_site(std::uint64_t address) {
    return {"mem", fmt::format("{:#x}", address)};
}

bool has_whole_lines(fault::AddressedCells::Range range) {
    return range.from % memory_line_size == 0 && range.to % memory_line_size == 0;
}

} // namespace

FaultSpace named_space(const std::string& structure, const fault::NamedCells& layout,
                       const std::function<bool(const fault::NamedCells::Cell&)>& is_wanted) {
    std::map<std::pair<bool, unsigned>, std::vector<std::string>> classes;
    for (const fault::NamedCells::Cell& cell : layout.cells) {
        if (is_wanted(cell)) {
            classes[{cell.is_floating, cell.bits}].push_back(cell.name);
        }
    }
    std::vector<CellGroup> groups;
    groups.reserve(classes.size());
    for (const auto& [kind, members] : classes) {
        groups.push_back(
            {members.size(), kind.second, 1, [structure, names = members](std::uint64_t cell) {
                 return Site{structure, names[cell]};
             }});
    }
    return whole(std::move(groups));
}

FaultSpace cache_data_space(const std::string& structure, fault::CacheCells layout,
                            bool valid_only) {
    const auto site = [=](std::uint64_t cell) {
        return Site{structure, fault::spell_position(layout, cell, valid_only)};
    };
    FaultSpace space = whole({{layout.sets * layout.ways * layout.block_size, layout.cell_bits(),
                               layout.block_size, site}});
    if (valid_only) {
        space.groups.front().cells = valid_block_choices * layout.block_size;
        space.valid_only = true;
    }
    return space;
}

fault::AddressedCells parse_memory_range(std::string_view text,
                                         const fault::AddressedCells& memory) {
    const std::size_t dash = text.find('-');
    const std::uint64_t first = parse_size(text.substr(0, dash), "the start of a range");
    const std::uint64_t last = dash == std::string_view::npos
                                   ? first
                                   : parse_size(text.substr(dash + 1), "the end of a range");
    std::vector<std::string> bounds;
    for (const auto& [from, to] : memory.ranges) {
        if (from <= first && first <= last && last < to) {
            return {{{first, last + 1}}};
        }
        bounds.push_back(fmt::format("{:#x} <= START <= END <= {:#x}", from, to - 1));
    }
    throw InputError(
        fmt::format("'mem:{}' is no range of physical memory; give mem:START-END with {}", text,
                    join(bounds, " or ")));
}

FaultSpace addressed_space(const fault::AddressedCells& memory,
                           const std::vector<std::uint64_t>* touched_lines) {
    std::vector<CellGroup> groups;
    auto lines = std::make_shared<std::vector<std::uint64_t>>();
    for (const fault::AddressedCells::Range range : memory.ranges) {
        groups.push_back({range.to - range.from, 8, has_whole_lines(range) ? memory_line_size : 1,
                          [range](std::uint64_t cell) { return memory_site(range.from + cell); }});
        if (touched_lines != nullptr) {
            lines->insert(lines->end(),
                          std::ranges::lower_bound(*touched_lines, range.from / memory_line_size),
                          std::ranges::lower_bound(*touched_lines, range.to / memory_line_size));
        }
    }
    FaultSpace space = whole(std::move(groups));
    if (!lines->empty() && std::ranges::all_of(memory.ranges, has_whole_lines)) {
        const auto site = [lines](std::uint64_t cell) {
            return memory_site(((*lines)[cell / memory_line_size] * memory_line_size) +
                               (cell % memory_line_size));
        };
        space.groups = {{lines->size() * memory_line_size, 8, memory_line_size, site}};
        space.touched_only = true;
    }
    return space;
}

FaultSpace variable_bytes_space(const std::string& name, std::uint64_t size) {
    return whole({{size, 8, size, [name](std::uint64_t offset) {
                       return Site{"var", fmt::format("{}+{}", name, offset)};
                   }}});
}

} // namespace upset::campaign
