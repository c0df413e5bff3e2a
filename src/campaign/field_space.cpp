#include "campaign/field_space.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

namespace upset::campaign {
namespace {

using program::Lvalue;

/// Of the field in one object of a collection.
std::uint64_t elements_of(const Lvalue& field) {
    std::uint64_t elements = 1;
    for (const Lvalue::OpenIndex& index : field.open_indexes) {
        elements *= index.is_choice ? 1 : index.count;
    }
    return elements;
}

std::uint64_t cells_of_an_element(const Lvalue& field) {
    return field.bits.width != 0 ? 1 : field.type->size;
}

fault::Site site_in(const Lvalue& field, std::uint64_t choice, std::uint64_t cell) {
    std::string text = field.operand();
    std::uint64_t element = cell / cells_of_an_element(field);
    for (const Lvalue::OpenIndex& index : std::views::reverse(field.open_indexes)) {
        text.insert(text.rfind("[]") + 1,
                    std::to_string(index.is_choice ? choice : element % index.count));
        element /= index.is_choice ? 1 : index.count;
    }
    return {"var",
            field.bits.width != 0 ? text : fmt::format("{}+{}", text, cell % field.type->size)};
}

/// Fields whose cells have one width.
struct Fields {
    std::vector<Lvalue> fields;
    std::vector<std::uint64_t> starts{0}; ///< each one's first cell, and then their number

    fault::Site operator()(std::uint64_t cell) const {
        const std::uint64_t own = cell % starts.back();
        const std::size_t index = std::ranges::upper_bound(starts, own) - starts.begin() - 1;
        return site_in(fields[index], cell / starts.back(), own - starts[index]);
    }
};

} // namespace

FaultSpace field_space(std::span<const Lvalue> fields) {
    FaultSpace space;
    std::map<unsigned, Fields> by_width; // 0 stands for bytes
    std::uint64_t choices = 1;
    for (const Lvalue& field : fields) {
        Fields& own = by_width[field.bits.width];
        own.fields.push_back(field);
        own.starts.push_back(own.starts.back() + (elements_of(field) * cells_of_an_element(field)));
        if (!field.open_indexes.empty() && field.open_indexes.front().is_choice) {
            choices = field.open_indexes.front().count;
        }
        if (field.base) {
            space.condition = "while it exists";
        }
    }
    for (auto& [width, own] : by_width) {
        const std::uint64_t cells = own.starts.back();
        const unsigned bits = width != 0 ? width : 8;
        space.bits += cells * bits;
        space.groups.push_back({choices * cells, bits, width != 0 ? 1 : cells, std::move(own)});
    }
    return space;
}

} // namespace upset::campaign
