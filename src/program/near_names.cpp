#include "program/near_names.hpp"

#include "common/text.hpp"

#include <algorithm>
#include <numeric>
#include <set>

namespace upset::program {
namespace {

constexpr std::size_t most_names = 3;
constexpr std::size_t shortest_part = 4;

std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : a) {
        std::size_t diagonal = row[0]++;
        for (std::size_t i = 1; i <= b.size(); ++i) {
            const std::size_t replaced = diagonal + (letter == b[i - 1] ? 0 : 1);
            diagonal = row[i];
            row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
        }
    }
    return row.back();
}

} // namespace

std::vector<std::string> near_names(std::string_view name, std::span<const std::string> known) {
    const std::string wanted = lower_case(name);
    const std::size_t limit = (wanted.size() + 2) / 3;
    std::set<std::pair<std::size_t, std::string>> near;
    for (const std::string& each : known) {
        const std::string other = lower_case(each);
        const bool holds_it =
            wanted.size() >= shortest_part && other.find(wanted) != std::string::npos;
        if (holds_it || std::max(wanted.size(), other.size()) <=
                            std::min(wanted.size(), other.size()) + limit) {
            const std::size_t distance = edit_distance(wanted, other);
            if (holds_it || distance <= limit) {
                near.emplace(distance, each);
            }
        }
    }
    std::vector<std::string> names;
    for (auto each = near.begin(); each != near.end() && names.size() < most_names; ++each) {
        names.push_back(each->second);
    }
    return names;
}

} // namespace upset::program
