#include "backend/embedded/targets.hpp"

#include "backend/embedded/sites.hpp"
#include "common/error.hpp"
#include "common/numbers.hpp"
#include "sim/isa/riscv.hpp"

#include <fmt/core.h>

namespace upset::embedded {
namespace {

using campaign::CellGroup;
using campaign::FaultSpace;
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

CellGroup registers(sim::Register first, sim::Register end) {
    return {static_cast<std::uint64_t>(end - first), 64, 1, [first](std::uint64_t index) {
                return Site{"reg", std::string(sim::riscv::register_name(first + index))};
            }};
}

std::optional<FaultSpace> register_space(const std::string& target, const Subject& subject) {
    const CellGroup integers = registers(1, sim::first_float_register);
    const CellGroup floats = registers(sim::first_float_register, sim::register_count);
    if (target == "reg") {
        return whole({integers, floats});
    }
    if (target == "reg.int" || target == "reg.fp") {
        return whole({target == "reg.int" ? integers : floats});
    }
    if (target != "pc" && !target.starts_with("reg:")) {
        return std::nullopt;
    }
    const Site site = target == "pc" ? Site{"pc", ""} : Site{"reg", target.substr(4)};
    location_of(site, subject);
    return whole({{1, 64, 1, [site](std::uint64_t) { return Site(site); }}});
}

FaultSpace cache_space(const std::string& target, const sim::CacheShape& shape, bool valid_only) {
    const bool names_tag = target.ends_with(".tag");
    const std::uint64_t per_block = names_tag ? 1 : sim::line_size;
    const auto site = [=](std::uint64_t cell) {
        const std::uint64_t block = cell / per_block;
        std::string position = valid_only
                                   ? fmt::format("valid.{}", block)
                                   : fmt::format("{}.{}", block / shape.ways, block % shape.ways);
        return Site{target,
                    names_tag ? position : fmt::format("{}+{}", position, cell % per_block)};
    };
    FaultSpace space =
        whole({{shape.slots() * per_block, names_tag ? shape.entry_bits : 8, per_block, site}});
    if (valid_only) {
        space.groups.front().cells = valid_block_choices * per_block;
        space.valid_only = true;
    }
    return space;
}

/// `mem:START-END` has both ends, as CHAOS's address range does.
std::pair<std::uint64_t, std::uint64_t> memory_range(std::string_view target, std::uint64_t size) {
    if (target == "mem") {
        return {0, size};
    }
    const std::string_view range = target.substr(4);
    const std::size_t dash = range.find('-');
    const std::uint64_t first = parse_size(range.substr(0, dash), "the start of a range");
    const std::uint64_t last = dash == std::string_view::npos
                                   ? first
                                   : parse_size(range.substr(dash + 1), "the end of a range");
    if (first > last || last >= size) {
        throw InputError(fmt::format("'{}' is no range of physical memory; give mem:START-END "
                                     "with START <= END <= {:#x}",
                                     target, size - 1));
    }
    return {first, last + 1};
}

Site memory_site(std::uint64_t address) {
    return {"mem", fmt::format("{:#x}", address)};
}

FaultSpace memory_space(const std::string& target, bool touched_only, const Subject& subject,
                        const TouchedLines& touched_lines) {
    const auto [from, to] = memory_range(target, subject.config().memory.size);
    const bool has_whole_lines = from % sim::line_size == 0 && to % sim::line_size == 0;
    FaultSpace space = whole({{to - from, 8, has_whole_lines ? sim::line_size : 1,
                               [from](std::uint64_t cell) { return memory_site(from + cell); }}});
    if (!touched_only || !has_whole_lines) {
        return space;
    }
    auto lines = std::make_shared<std::vector<sim::PhysicalLine>>(touched_lines());
    std::erase_if(*lines, [&](sim::PhysicalLine line) {
        return line.value < from / sim::line_size || line.value >= to / sim::line_size;
    });
    if (!lines->empty()) {
        space.touched_only = true;
        space.groups.front().cells = lines->size() * sim::line_size;
        space.groups.front().site = [lines](std::uint64_t cell) {
            return memory_site(((*lines)[cell / sim::line_size].value * sim::line_size) +
                               (cell % sim::line_size));
        };
    }
    return space;
}

FaultSpace variable_space(const std::string& name, const Subject& subject) {
    const std::uint64_t size = find_variable(name, subject).size;
    return whole({{size, 8, size, [name](std::uint64_t offset) {
                       return Site{"var", fmt::format("{}+{}", name, offset)};
                   }}});
}

} // namespace

FaultSpace space_of(const std::string& target, campaign::SpaceOptions options,
                    const Subject& subject, const TouchedLines& touched_lines) {
    if (auto space = register_space(target, subject)) {
        return *std::move(space);
    }
    if (const auto level = find_cache(target, subject)) {
        return cache_space(target, {subject.config().memory, *level}, options.valid_only);
    }
    if (target == "mem" || target.starts_with("mem:")) {
        return memory_space(target, options.touched_only, subject, touched_lines);
    }
    if (target.starts_with("var:")) {
        return variable_space(target.substr(4), subject);
    }
    throw InputError(
        fmt::format("there is no target '{}'; `upset targets` lists those that there are", target));
}

std::vector<campaign::TargetDescription> describe_targets(const Subject& subject) {
    std::vector<campaign::TargetDescription> targets;
    const auto add = [&](const std::string& name, std::string summary, bool is_default) {
        targets.push_back(
            {name, space_of(name, {}, subject, {}).bits, std::move(summary), is_default});
    };
    const sim::MemoryConfig& memory = subject.config().memory;
    add("reg", "all registers; reg:NAME is one of them", true);
    add("reg.int", "the integer registers, x1 to x31", false);
    add("reg.fp", "the floating-point registers", false);
    add("pc", "the program counter", false);
    for (const sim::Level level : std::span(sim::cache_levels).first(memory.has_caches ? 3 : 0)) {
        const std::string name(sim::name_of(level));
        const sim::CacheShape shape(memory, level);
        add(name, fmt::format("cache data: {} sets of {} ways of 64 bytes", shape.sets, shape.ways),
            true);
        add(name + ".tag",
            fmt::format("a block's {} tag bits, then its {}", shape.tag_bits,
                        level == sim::Level::l1i ? "valid bit" : "valid and dirty bits"),
            false);
    }
    add("mem", "physical memory; mem:START-END is a range of it", true);
    targets.push_back({"var:SYMBOL", 0, "the bytes of a global or static variable", false});
    return targets;
}

} // namespace upset::embedded
