#include "backend/embedded/targets.hpp"

#include "backend/embedded/program_data.hpp"
#include "backend/embedded/sites.hpp"
#include "campaign/field_space.hpp"
#include "campaign/spaces.hpp"
#include "common/error.hpp"

#include <fmt/core.h>

namespace upset::embedded {
namespace {

using campaign::FaultSpace;
using Register = fault::NamedCells::Cell;

std::optional<FaultSpace> register_space(const std::string& target, const Subject& subject) {
    const auto& registers = std::get<fault::NamedCells>(subject.register_layout());
    if (target == "reg" || target == "reg.int" || target == "reg.fp") {
        return campaign::named_space("reg", registers, [&](const Register& cell) {
            return target != (cell.is_floating ? "reg.int" : "reg.fp");
        });
    }
    if (target.starts_with("reg:")) {
        const auto index = std::get<sim::Register>(location_of({"reg", target.substr(4)}, subject));
        return campaign::named_space("reg", registers, [&](const Register& cell) {
            return &cell == &registers.cells.at(index - 1);
        });
    }
    if (target == "pc") {
        return campaign::named_space("pc", {{{"", "", subject.register_bits()}}},
                                     [](const Register&) { return true; });
    }
    if (target == "csr" || target.starts_with("csr:")) {
        const fault::NamedCells layout = csr_layout(subject);
        const Register* only =
            target == "csr"
                ? nullptr
                : &layout.cells.at(
                      fault::find_position(layout, fault::Site{"csr", target.substr(4)}).cell);
        return campaign::named_space(
            "csr", layout, [&](const Register& cell) { return only == nullptr || &cell == only; });
    }
    return std::nullopt;
}

} // namespace

FaultSpace space_of(const std::string& target, campaign::SpaceOptions options,
                    const Subject& subject, const TouchedLines& touched_lines) {
    if (auto space = register_space(target, subject)) {
        return *std::move(space);
    }
    if (const auto level = find_cache(target, subject)) {
        return campaign::cache_data_space(target, cache_layout(target, *level, subject),
                                          options.valid_only);
    }
    if (const PipelineStructure* structure = find_in_pipeline(target, subject)) {
        return campaign::named_space(target, std::get<fault::NamedCells>(structure->layout),
                                     [](const Register&) { return true; });
    }
    if (target == "mem" || target.starts_with("mem:")) {
        static_assert(campaign::memory_line_size == sim::line_size);
        const fault::AddressedCells whole = memory_layout(subject);
        const auto range =
            target == "mem" ? whole : campaign::parse_memory_range(target.substr(4), whole);
        std::vector<std::uint64_t> lines;
        if (options.touched_only) {
            std::ranges::transform(touched_lines(), std::back_inserter(lines),
                                   &sim::PhysicalLine::value);
        }
        return campaign::addressed_space(range, &lines);
    }
    if (const auto fields = subject.data().fields_of(target)) {
        return campaign::field_space(*fields);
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
    if (subject.board() != nullptr) {
        add("csr", "the machine-mode control registers; csr:NAME is one of them", false);
    }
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
    if (subject.config().has_pipeline()) {
        for (const PipelineStructure& structure : subject.pipeline_structures()) {
            add(structure.name, structure.summary, false);
        }
    }
    add("mem", "physical memory; mem:START-END is a range of it", true);
    std::ranges::move(subject.data().targets(), std::back_inserter(targets));
    return targets;
}

} // namespace upset::embedded
