#include "backend/gem5/system.hpp"

#include "campaign/spaces.hpp"
#include "common/error.hpp"
#include "common/numbers.hpp"
#include "common/text.hpp"
#include "fault/syntax.hpp"
#include "fault/variable.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace upset::gem5 {
namespace {

using fault::AddressedCells;
using fault::CacheCells;
using fault::NamedCells;

fault::Layout parse_layout(const nlohmann::json& fields) {
    if (fields.contains("sets")) {
        return CacheCells{fields.at("sets"), fields.at("ways"), fields.at("block_size"),
                          fields.at("tag_entry_bits")};
    }
    if (fields.contains("cells")) {
        NamedCells layout;
        for (const nlohmann::json& cell : fields.at("cells")) {
            layout.cells.push_back({cell.at(0), cell.at(1), cell.at(2), cell.at(3) != 0});
        }
        return layout;
    }
    AddressedCells layout;
    for (const nlohmann::json& range : fields.at("ranges")) {
        layout.ranges.push_back({range.at(0), range.at(1)});
    }
    return layout;
}

std::string summary_of(const std::string& path, const fault::Layout& layout) {
    if (const auto* cache = std::get_if<CacheCells>(&layout)) {
        if (cache->tag_entry_bits != 0) {
            return fmt::format("cache tags with their state: {} sets of {} ways of {} bits",
                               cache->sets, cache->ways, cache->tag_entry_bits);
        }
        return fmt::format("cache data: {} sets of {} ways of {} bytes", cache->sets, cache->ways,
                           cache->block_size);
    }
    if (path.ends_with(".reg")) {
        return "all registers; add .int, .fp or :NAME for fewer";
    }
    if (path.ends_with(".pc")) {
        return "the program counter";
    }
    if (path.ends_with(".lsq")) {
        return "the load/store queue: addresses, and the data of stores";
    }
    if (std::holds_alternative<NamedCells>(layout)) {
        return path.ends_with(".int") ? "the physical integer registers"
                                      : "the physical floating-point registers";
    }
    return path == "mem" ? "physical memory; mem:START-END is a range of it" : "one memory";
}

} // namespace

System::System(const nlohmann::json& description, std::optional<program::Program> program)
    : program_(std::move(program)), is_coherent_(description.at("is_coherent")) {
    if (program_) {
        catalog_.add(*program_, 0);
    }
    for (const nlohmann::json& thread : description.at("threads")) {
        const std::string cpu = thread.at("cpu");
        const unsigned number = thread.at("thread");
        threads_.push_back({cpu, number == 0 ? cpu : fmt::format("{}.thread{}", cpu, number),
                            thread.at("caches")});
    }
    for (const auto& [path, fields] : description.at("structures").items()) {
        if (fields.contains("refusal")) {
            refusals_.emplace(path, fields.at("refusal"));
        } else {
            layouts_.emplace(path, parse_layout(fields));
            why_no_flip_lasts_.emplace(path, fields.at("why_no_flip_lasts"));
        }
    }
    for (const auto& [path, range] : description.at("memories").items()) {
        if (layouts_.contains("mem")) {
            layouts_.emplace(path, AddressedCells{{{range.at(0), range.at(1)}}});
        }
    }
}

std::string System::path_of(const std::string& structure, unsigned cpu) const {
    if (cpu >= threads_.size()) {
        throw InputError(fmt::format("there is no cpu {}; this system has {}, counted from 0", cpu,
                                     threads_.size()));
    }
    const Thread& thread = threads_[cpu];
    if (structure == "reg" || structure == "pc" || structure == "lsq" || structure == "var") {
        return thread.path + '.' + structure;
    }
    if (structure == "prf.int" || structure == "prf.fp") {
        return thread.cpu + '.' + structure;
    }
    const std::string cache = structure.substr(0, structure.rfind(".tag"));
    return thread.caches.contains(cache) ? thread.caches.at(cache) + structure.substr(cache.size())
                                         : structure;
}

const fault::Layout& System::layout_of(const std::string& structure, unsigned cpu) const {
    const std::string path = path_of(structure, cpu);
    if (refusals_.contains(path)) {
        throw InputError(refusals_.at(path));
    }
    if (!layouts_.contains(path) || (path.ends_with(".var") && structure != "var")) {
        throw InputError(fmt::format("this system in gem5 has no target {}; `upset targets` lists "
                                     "those that it has",
                                     in_quotes(structure)));
    }
    return layouts_.at(path);
}

std::vector<campaign::TargetDescription> System::targets() const {
    std::vector<campaign::TargetDescription> targets;
    const auto add = [&](const std::string& name, std::string summary, bool is_default) {
        targets.push_back({name, space(name, {}, {}).bits, std::move(summary), is_default});
    };
    for (const std::string name : {"reg", "l1i", "l1d", "l2", "mem", "pc", "l1i.tag", "l1d.tag",
                                   "l2.tag", "prf.int", "prf.fp", "lsq"}) {
        const std::string path = path_of(name, 0);
        if (!layouts_.contains(path)) {
            continue;
        }
        const std::string place = path == name ? "" : " (" + path + ")";
        add(name, summary_of(path, layouts_.at(path)) + place,
            name != "pc" && name != "lsq" && name.find('.') == std::string::npos);
        if (name == "reg") {
            add("reg.int", "the integer registers", false);
            add("reg.fp", "the floating-point registers", false);
        }
    }
    for (const auto& [path, layout] : layouts_) {
        if (path != "mem" && !path.ends_with(".var")) {
            add(path, summary_of(path, layout), false);
        }
    }
    if (program_ && layouts_.contains(path_of("var", 0))) {
        targets.push_back({"var:SYMBOL", 0, "the bytes of a global or static variable", false});
    }
    return targets;
}

campaign::FaultSpace System::space(const std::string& target, campaign::SpaceOptions options,
                                   const LinesRead& lines_read) const {
    fault::Site site = fault::parse_site(target);
    std::optional<bool> floating;
    if (site.structure.ends_with("reg.int") || site.structure.ends_with("reg.fp")) {
        floating = site.structure.ends_with(".fp");
        site.structure.erase(site.structure.rfind('.'));
    }
    const fault::Layout& layout = layout_of(site.structure, 0);
    if (site.structure == "var") {
        return campaign::variable_bytes_space(site.position, variable(site.position).size);
    }
    if (const auto* named = std::get_if<NamedCells>(&layout)) {
        const std::string only =
            site.position.empty() ? "" : named->cells[fault::find_position(layout, site).cell].name;
        return campaign::named_space(site.structure, *named, [&](const NamedCells::Cell& cell) {
            return only.empty() ? floating.value_or(cell.is_floating) == cell.is_floating
                                : cell.name == only;
        });
    }
    if (const auto* memory = std::get_if<AddressedCells>(&layout)) {
        return campaign::addressed_space(
            site.position.empty() ? *memory : campaign::parse_memory_range(site.position, *memory),
            options.touched_only && is_coherent_ ? &lines_read() : nullptr);
    }
    if (!site.position.empty()) {
        throw InputError(fmt::format("{} is a site, for --fault; the target is {}",
                                     in_quotes(target), site.structure));
    }
    return campaign::cache_data_space(site.structure, std::get<CacheCells>(layout),
                                      options.valid_only);
}

std::string System::translate(const campaign::FaultList& faults) const {
    campaign::FaultList translated;
    for (fault::Fault fault : faults) {
        const fault::Layout& layout = layout_of(fault.site.structure, fault.cpu);
        const auto reason = why_no_flip_lasts_.find(path_of(fault.site.structure, fault.cpu));
        if (fault.effect.kind == fault::Kind::flip && fault.duration.span != 0 &&
            reason != why_no_flip_lasts_.end() && !reason->second.empty()) {
            throw InputError(reason->second);
        }
        fault.trigger = translate(fault.trigger);
        if (fault.site.structure == "var") {
            translate_variable(fault, translated);
            continue;
        }
        fault::find_position(layout, fault);
        fault.site.structure = std::holds_alternative<AddressedCells>(layout)
                                   ? "mem"
                                   : path_of(fault.site.structure, fault.cpu);
        translated.push_back(std::move(fault));
    }
    return fault::to_string(translated);
}

void System::translate_variable(fault::Fault fault, campaign::FaultList& bytes) const {
    const program::Symbol& found = variable(fault::variable_in(fault.site));
    for (const auto [offset, mask] : fault::bytes_of_variable(fault, found.size)) {
        fault.site = {path_of("var", fault.cpu), std::to_string(found.address + offset)};
        fault.effect.mask = mask;
        bytes.push_back(fault);
    }
}

campaign::Holding System::holding_of(const campaign::FaultList& faults) const {
    if (faults.empty() || faults.front().site.structure != "var") {
        return {};
    }
    const program::Symbol& found = variable(fault::variable_in(faults.front().site));
    return catalog_.holder_at(found.address +
                              fault::bytes_of_variable(faults.front(), found.size).front().offset);
}

fault::Trigger System::translate(fault::Trigger trigger) const {
    if (trigger.clock == fault::Clock::visit) {
        trigger.location = std::to_string(locate(trigger.location));
    }
    return trigger;
}

const program::Program& System::program_with(std::string_view name) const {
    if (!program_) {
        throw InputError(fmt::format(
            "there is no single program in which to find {}; give an address", in_quotes(name)));
    }
    return *program_;
}

const program::Symbol& System::variable(std::string_view name) const {
    const program::Program& program = program_with(name);
    // The symbol of a function's static variable ends like `.0`.
    if (name.find_first_of(".[*>") != std::string_view::npos &&
        std::ranges::count(program.symbols(), name, &program::Symbol::name) == 0) {
        throw InputError("on gem5, var: takes a symbol and no expression such as " +
                         in_quotes(name) + "; name the whole variable, or use --backend embedded");
    }
    return program.variable(name);
}

std::uint64_t System::locate(std::string_view location) const {
    if (!location.empty() && location.front() >= '0' && location.front() <= '9') {
        return parse_integer(location, "an address");
    }
    // gem5 loads every program at the addresses for which it is linked.
    return program_with(location).locate(location);
}

CounterSources System::counter_sources() const {
    return {threads_.front().cpu, path_of("l1i", 0), path_of("l1d", 0)};
}

} // namespace upset::gem5
