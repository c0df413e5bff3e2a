#include "campaign/catalog.hpp"

#include "program/debug_info.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

namespace upset::campaign {

using program::Symbol;

/// The program or a library. It takes addresses as linked.
class Catalog::Module {
public:
    /// A symbol or a section. Its holder is made when a fault first hits it.
    struct Region {
        std::uint64_t start = 0;
        std::uint64_t size = 0;
        const Symbol* symbol = nullptr;
        std::string section;
        const Holder* holder = nullptr;
    };

    Module(program::Program program, std::uint64_t bias, bool is_library)
        : program_(std::move(program)), bias_(bias), is_library_(is_library),
          name_(std::filesystem::path(program_.path()).filename()) {}

    [[nodiscard]] const program::Program& program() const { return program_; }
    [[nodiscard]] std::uint64_t bias() const { return bias_; }
    program::DebugInfo& debug_info() {
        return debug_info_ ? *debug_info_ : debug_info_.emplace(program_);
    }

    [[nodiscard]] const program::Segment* segment_at(std::uint64_t address) const {
        const auto& segments = program_.image().segments;
        const auto found = std::ranges::find_if(segments, [&](const program::Segment& segment) {
            return address - segment.address < segment.size;
        });
        return found == segments.end() ? nullptr : &*found;
    }

    Place place_of(std::uint64_t pc) {
        program::SourcePosition position = debug_info().position_of(pc);
        if (position.function.empty() || position.outer_function.empty()) {
            position.function = position.outer_function = function_name_at(pc);
        }
        return {pc + bias_, std::move(position.function), std::move(position.outer_function),
                std::move(position.file), position.line};
    }

    /// Null for padding and headers.
    Region* region_at(std::uint64_t address) {
        if (!is_indexed_) {
            index();
        }
        for (std::vector<Region>* regions : {&symbols_, &sections_}) {
            const auto after = std::ranges::upper_bound(*regions, address, {}, &Region::start);
            if (after != regions->begin() && address - (after - 1)->start < (after - 1)->size) {
                return &*(after - 1);
            }
        }
        return nullptr;
    }

    Holder holder_of(const Region& region) {
        if (region.symbol == nullptr) {
            const bool is_code = region.section == ".text" || region.section == ".plt";
            return {is_code ? Holder::Kind::code : Holder::Kind::data,
                    is_library_ ? name_ + ":" + region.section : region.section, "", region.size};
        }
        const bool is_function = region.symbol->type == Symbol::Type::function;
        Holder holder{is_function ? Holder::Kind::code : Holder::Kind::variable,
                      program::demangled(region.symbol->name), "", region.size};
        const bool has_namesake = std::ranges::any_of(symbols_, [&](const Region& other) {
            return &other != &region && other.symbol->name == region.symbol->name;
        });
        // Compilers put a dot into the symbol of a function's static variable.
        if (!is_function && (has_namesake || holder.name.find('.') != std::string::npos)) {
            const auto variable = debug_info().static_variable_at(region.start);
            if (variable && !variable->name.empty()) {
                holder.function = variable->function;
                holder.name = has_namesake && holder.function.empty()
                                  ? variable->file + ":" + variable->name
                                  : variable->name;
                return holder;
            }
        }
        if (has_namesake) {
            holder.name += fmt::format("@{:#x}", region.start);
        }
        return holder;
    }

private:
    void index() {
        for (const Symbol& symbol : program_.symbols()) {
            const bool is_new =
                symbols_.empty() || symbol.address - symbols_.back().start >= symbols_.back().size;
            if (symbol.size != 0 && symbol.type != Symbol::Type::thread_local_variable && is_new) {
                symbols_.push_back({symbol.address, symbol.size, &symbol, ""});
            }
        }
        for (program::DebugInfo::Section& section : debug_info().sections()) {
            if (section.size != 0) {
                sections_.push_back(
                    {section.address, section.size, nullptr, std::move(section.name)});
            }
        }
        std::ranges::sort(sections_, {}, &Region::start);
        is_indexed_ = true;
    }

    /// Assembly often has only labels. A stripped library names only what it exports.
    [[nodiscard]] std::string function_name_at(std::uint64_t pc) const {
        if (const Symbol* function = program_.function_at(pc)) {
            return program::demangled(function->name);
        }
        const auto& symbols = program_.symbols();
        const auto after = std::ranges::upper_bound(symbols, pc, {}, &Symbol::address);
        if (!is_library_ && after != symbols.begin() && (after - 1)->size == 0 &&
            segment_at((after - 1)->address) == segment_at(pc)) {
            return (after - 1)->name;
        }
        return "[" + name_ + "]";
    }

    program::Program program_;
    std::uint64_t bias_;
    bool is_library_;
    std::string name_;
    std::optional<program::DebugInfo> debug_info_;
    bool is_indexed_ = false;
    std::vector<Region> symbols_; ///< disjoint and sorted, like the sections
    std::vector<Region> sections_;
};

Catalog::Catalog() = default;
Catalog::~Catalog() = default;

void Catalog::add(const program::Program& program, std::uint64_t bias) {
    modules_.push_back(std::make_unique<Module>(program, bias, !modules_.empty()));
}

Catalog::Module* Catalog::module_at(std::uint64_t address) const {
    const auto found = std::ranges::find_if(modules_, [&](const auto& module) {
        return module->segment_at(address - module->bias()) != nullptr;
    });
    return found == modules_.end() ? nullptr : found->get();
}

/// Start-up code may have DWARF where the user's own has none, so `main` decides.
std::string_view Catalog::debug_information() const {
    const std::scoped_lock lock(mutex_);
    Module& module = *modules_.at(0);
    const auto& symbols = module.program().symbols();
    const auto main = std::ranges::find(symbols, "main", &Symbol::name);
    const std::uint64_t pc = main != symbols.end() ? main->address : module.program().image().entry;
    if (!module.debug_info().position_of(pc).file.empty()) {
        return "dwarf";
    }
    return main != symbols.end() || std::ranges::count(symbols, pc, &Symbol::address) != 0
               ? "symbols"
               : "none";
}

const Place* Catalog::place_of(std::uint64_t pc) const {
    Module* const module = module_at(pc);
    if (module == nullptr || !module->segment_at(pc - module->bias())->executable) {
        return nullptr;
    }
    const std::scoped_lock lock(mutex_);
    const auto [place, is_new] = places_.try_emplace(pc);
    if (is_new) {
        place->second = module->place_of(pc - module->bias());
    }
    return &place->second;
}

Holding Catalog::holder_at(std::uint64_t address) const {
    Module* const module = module_at(address);
    if (module == nullptr) {
        return {};
    }
    const std::scoped_lock lock(mutex_);
    Module::Region* const region = module->region_at(address - module->bias());
    if (region == nullptr) {
        return {keep_locked({Holder::Kind::data, "padding", "", 0}), address};
    }
    if (region->holder == nullptr) {
        region->holder = keep_locked(module->holder_of(*region));
    }
    return {region->holder, address - module->bias() - region->start};
}

const Holder* Catalog::keep(const Holder& holder) const {
    const std::scoped_lock lock(mutex_);
    return keep_locked(holder);
}

const Holder* Catalog::keep_locked(const Holder& holder) const {
    return &holders_.try_emplace({holder.kind, holder.name, holder.function, holder.size}, holder)
                .first->second;
}

std::vector<program::LocalPiece> Catalog::locals_at(std::uint64_t pc) const {
    const std::scoped_lock lock(mutex_);
    Module* const module = module_at(pc);
    return module == nullptr ? std::vector<program::LocalPiece>()
                             : module->debug_info().locals_at(pc - module->bias());
}

std::optional<program::Unwinding> Catalog::unwinding_at(std::uint64_t pc,
                                                        unsigned registers) const {
    const std::scoped_lock lock(mutex_);
    Module* const module = module_at(pc);
    return module == nullptr ? std::nullopt
                             : module->debug_info().unwinding_at(pc - module->bias(), registers);
}

} // namespace upset::campaign
