#include "backend/gem5/preset.hpp"

#include "common/error.hpp"
#include "common/numbers.hpp"
#include "common/text.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <fmt/core.h>

namespace upset::gem5 {
namespace {

constexpr std::uint64_t kib = 1024;
constexpr std::uint64_t mib = kib * kib;
constexpr std::uint64_t line_size = 64;

struct Figure {
    std::string_view key;
    std::uint64_t value;
    std::uint64_t least;
    std::uint64_t most;
    bool needs_o3 = false;
};

constexpr auto known_figures = std::to_array<Figure>({
    {"mem.size", 512 * mib, 16 * mib, 16 * kib* mib},
    {"l1i.size", 16 * kib, line_size, 64 * mib},
    {"l1i.ways", 2, 1, 256},
    {"l1i.latency", 2, 1, 1000},
    {"l1i.mshrs", 4, 1, 256},
    {"l1d.size", 64 * kib, line_size, 64 * mib},
    {"l1d.ways", 2, 1, 256},
    {"l1d.latency", 2, 1, 1000},
    {"l1d.mshrs", 4, 1, 256},
    {"l2.size", 256 * kib, line_size, 64 * mib},
    {"l2.ways", 8, 1, 256},
    {"l2.latency", 20, 1, 1000},
    {"l2.mshrs", 20, 1, 256},
    {"rob.entries", 192, 16, 4096, true},
    {"iq.entries", 64, 8, 4096, true},
    {"lq.entries", 32, 4, 1024, true},
    {"sq.entries", 32, 4, 1024, true},
    {"prf.int.entries", 256, 64, 4096, true},
    {"prf.fp.entries", 256, 64, 4096, true},
});

void check_sizes(const std::map<std::string, std::uint64_t>& figures) {
    for (const std::string cache : {"l1i", "l1d", "l2"}) {
        const std::uint64_t size = figures.at(cache + ".size");
        const std::uint64_t set_size = figures.at(cache + ".ways") * line_size;
        if (size % set_size != 0 || !std::has_single_bit(size / set_size)) {
            throw InputError(fmt::format("{0} cannot have {1} bytes; make {0}.size a power of two "
                                         "times {2} ({0}.ways times the line size)",
                                         cache, size, set_size));
        }
    }
    if (figures.at("mem.size") % (4 * kib) != 0) {
        throw InputError("mem.size must be a multiple of 4KiB");
    }
}

} // namespace

std::map<std::string, std::uint64_t> preset_figures(const Setup& setup) {
    constexpr std::array<std::string_view, 4> models{"o3", "atomic", "timing", "minor"};
    if (std::ranges::find(models, setup.model) == models.end()) {
        throw InputError(fmt::format("gem5 has no machine {}; use o3, atomic, timing or minor",
                                     in_quotes(setup.model)));
    }
    std::map<std::string, std::uint64_t> figures;
    std::vector<std::string> keys;
    for (const Figure& figure : known_figures) {
        if (!figure.needs_o3 || setup.model == "o3") {
            figures.emplace(keys.emplace_back(figure.key), figure.value);
        }
    }
    for (const auto& [key, text] : setup.settings) {
        if (!figures.contains(key)) {
            throw InputError(fmt::format("gem5's machine '{}' has no figure {}; it has {}",
                                         setup.model, in_quotes(key), join(keys, ", ")));
        }
        const Figure& figure = *std::ranges::find(known_figures, key, &Figure::key);
        figures[key] = key.ends_with(".size") ? parse_size(text, key) : parse_integer(text, key);
        if (figures[key] < figure.least || figures[key] > figure.most) {
            throw InputError(fmt::format("{} must be from {} to {}, not {}", key, figure.least,
                                         figure.most, text));
        }
    }
    check_sizes(figures);
    return figures;
}

} // namespace upset::gem5
