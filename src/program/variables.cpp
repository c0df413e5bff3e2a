#include "program/variables.hpp"

#include "common/error.hpp"
#include "common/text.hpp"
#include "program/debug_info.hpp"
#include "program/dwarf_types.hpp"
#include "program/near_names.hpp"

#include <dwarf.h>
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

namespace upset::program {
namespace {

std::string file_of(Dwarf_Die entry) {
    const char* path = dwarf_decl_file(&entry);
    return path == nullptr ? "" : std::filesystem::path(path).filename().string();
}

} // namespace

class Variables::Index {
public:
    explicit Index(const Program& program) : program_(&program), file_(program), types_(file_) {
        for (const Symbol& symbol : program.symbols()) {
            symbols_[symbol.name].try_emplace(symbol.address, &symbol);
            if (symbol.type == Symbol::Type::variable) {
                symbols_[demangled(symbol.name)].try_emplace(symbol.address, &symbol);
            }
        }
        for (const auto& [address, found] : file_.statics()) {
            // The linker leaves the variables that it has dropped outside the image.
            if (is_loaded(address)) {
                const std::string name = name_of(found.variable);
                statics_[name].try_emplace(address, nullptr);
                statics_[qualified_name(found)].try_emplace(address, nullptr);
            }
        }
    }

    DwarfTypes& types() { return types_; }

    [[nodiscard]] bool has(const std::string& name) const {
        return symbols_.contains(name) || statics_.contains(name);
    }

    /// As linked.
    const Lvalue& variable(const std::string& name) {
        const auto known = variables_.find(name);
        return known != variables_.end() ? known->second
                                         : variables_.emplace(name, find(name)).first->second;
    }

private:
    /// By address.
    using Namesakes = std::map<std::uint64_t, const Symbol*>;

    [[nodiscard]] bool is_loaded(std::uint64_t address) const {
        return std::ranges::any_of(program_->image().segments, [&](const Segment& segment) {
            return address != 0 && address - segment.address < segment.size;
        });
    }

    static std::string qualified_name(const DwarfFile::Static& found) {
        const std::string scope =
            found.function ? name_of(*found.function) : file_of(found.variable);
        return scope.substr(0, scope.find('(')) + "::" + name_of(found.variable);
    }

    Lvalue find(const std::string& name) {
        if (!has(name)) {
            refuse_unknown(name);
        }
        const Namesakes& namesakes = (symbols_.contains(name) ? symbols_ : statics_).at(name);
        if (namesakes.size() > 1) {
            refuse_ambiguous(name, namesakes);
        }
        const auto [address, symbol] = *namesakes.begin();
        const std::uint64_t size = symbol != nullptr ? program_->variable(name).size : 0;
        const auto described = file_.statics().find(address);
        const DataType* type = described == file_.statics().end()
                                   ? nullptr
                                   : types_.type_of(described->second.variable);
        if (type == nullptr || (symbol != nullptr && type->size != size)) {
            type = &(untyped_[name] = {DataType::Kind::other, size});
        }
        return {.text = name, .type = type, .offset = address};
    }

    [[noreturn]] void refuse_ambiguous(const std::string& name, const Namesakes& namesakes) {
        std::vector<std::string> names;
        for (const auto& [address, symbol] : namesakes) {
            const auto found = file_.statics().find(address);
            if (found != file_.statics().end() &&
                statics_[qualified_name(found->second)].size() == 1) {
                names.push_back(qualified_name(found->second));
            }
        }
        throw InputError(
            fmt::format("{} has several variables named {}; {}", program_->path(), in_quotes(name),
                        names.empty() ? "rename one, or build with -g and write FILE::NAME"
                                      : "write " + join(names, " or ")));
    }

    [[noreturn]] void refuse_unknown(const std::string& name) {
        const std::string own = name.substr(name.rfind(':') + 1);
        std::optional<Dwarf_Die> owner;
        bool is_gone = false;
        file_.for_each_entry([&](Dwarf_Die entry, const std::optional<Dwarf_Die>& function) {
            const int tag = dwarf_tag(&entry);
            if ((tag == DW_TAG_variable || tag == DW_TAG_formal_parameter) && !has(own) &&
                dwarf_hasattr(&entry, DW_AT_declaration) == 0 && name_of(entry) == own) {
                owner = function;
                is_gone = is_gone || !function;
            }
        });
        if (is_gone) {
            throw InputError(fmt::format("the compiler has optimised {} away; declare it volatile, "
                                         "or build with -O0",
                                         in_quotes(name)));
        }
        if (owner) {
            throw InputError(fmt::format(
                "{} of {} is local or optimised away, so it has no address; make it static and "
                "volatile, or use --target reg with --window {}",
                in_quotes(own), name_of(*owner), name_of(*owner)));
        }
        if (program_->symbols().empty()) {
            throw InputError(fmt::format(
                "{} has no symbol {}; it is stripped, so build it with -g and without -s",
                program_->path(), in_quotes(name)));
        }
        throw InputError(fmt::format("{} has no symbol {}; {}", program_->path(), in_quotes(name),
                                     advice_for(name)));
    }

    [[nodiscard]] std::string advice_for(const std::string& name) const {
        std::vector<std::string> names;
        const bool is_qualified = name.find(':') != std::string::npos;
        for (const auto& [each, namesakes] : statics_) {
            if (is_qualified || each.find(':') == std::string::npos) {
                names.push_back(each);
            }
        }
        for (const Symbol& symbol : program_->symbols()) {
            if (symbol.type == Symbol::Type::variable) {
                names.push_back(symbol.name);
            }
        }
        const std::vector<std::string> near = near_names(name, names);
        return near.empty() ? "`nm` lists those that it has" : "try " + join(near, " or ");
    }

    const Program* program_;
    DwarfFile file_;
    DwarfTypes types_;
    std::map<std::string, Namesakes> symbols_;
    std::map<std::string, Namesakes> statics_; ///< by their names in DWARF, without symbols
    std::map<std::string, DataType> untyped_;
    std::map<std::string, Lvalue> variables_;
};

Variables::Variables(const Program& program, std::uint64_t bias)
    : program_(&program), bias_(bias) {}

Variables::~Variables() = default;

Variables::Index& Variables::index() const {
    if (!index_) {
        index_ = std::make_unique<Index>(*program_);
    }
    return *index_;
}

Lvalue Variables::variable(const std::string& name) const {
    const std::scoped_lock lock(mutex_);
    Lvalue loaded = index().variable(name);
    loaded.offset += bias_;
    return loaded;
}

bool Variables::has(const std::string& name) const {
    const std::scoped_lock lock(mutex_);
    return index().has(name);
}

const DataType* Variables::type_named(const std::string& name) const {
    const std::scoped_lock lock(mutex_);
    return index().types().named(name);
}

const DataType* Variables::target_of(const DataType& pointer) const {
    const std::scoped_lock lock(mutex_);
    return index().types().target_of(pointer);
}

void Variables::define(const std::string& name, Collection collection) {
    collections_[name] = std::move(collection);
}

const Collection* Variables::collection(const std::string& name) const {
    const auto found = collections_.find(name);
    return found == collections_.end() ? nullptr : &found->second;
}

} // namespace upset::program
