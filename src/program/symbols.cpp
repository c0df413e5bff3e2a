// Finds a program's symbols by name and by address.
#include "common/error.hpp"
#include "common/numbers.hpp"
#include "program/debug_info.hpp"
#include "program/elf_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

namespace upset::program {
namespace {

bool has_source_name(const Symbol& symbol, std::string_view name) {
    if (!symbol.name.starts_with("_Z")) {
        return false;
    }
    const std::string full = demangled(symbol.name);
    return full == name || (symbol.type == Symbol::Type::function && full.ends_with(')') &&
                            full.substr(0, full.find('(')) == name);
}

template <class Predicate>
const Symbol* find_only(const Program& program, std::string_view name, Predicate matches) {
    const Symbol* found = nullptr;
    for (const Symbol& symbol : program.symbols()) {
        if (!matches(symbol)) {
            continue;
        }
        if (found != nullptr && found->address != symbol.address) {
            throw InputError(fmt::format(
                "{} has several symbols named '{}', at {:#x} and {:#x}; give an address instead",
                program.path(), name, found->address, symbol.address));
        }
        found = &symbol;
    }
    return found;
}

void sort_by_address(std::vector<Symbol>& symbols) {
    // Of several names for one address, the plainest comes first: `malloc`, not `__libc_malloc`.
    std::ranges::sort(symbols, {}, [](const Symbol& symbol) {
        return std::tuple(symbol.address, symbol.name.find_first_not_of('_'), symbol.name.size(),
                          std::string_view(symbol.name));
    });
}

std::vector<std::size_t> functions_among(const std::vector<Symbol>& symbols) {
    std::vector<std::size_t> functions;
    for (std::size_t index = 0; index < symbols.size(); ++index) {
        const Symbol& symbol = symbols[index];
        if (symbol.type == Symbol::Type::function && symbol.size != 0 &&
            (functions.empty() || symbols[functions.back()].address != symbol.address)) {
            functions.push_back(index);
        }
    }
    return functions;
}

} // namespace

const Program::SymbolTable& Program::table() const {
    std::call_once(table_->is_read, [this] {
        table_->symbols = read_symbols(path_, bytes());
        sort_by_address(table_->symbols);
        table_->functions = functions_among(table_->symbols);
    });
    return *table_;
}

const Symbol& Program::symbol(std::string_view name) const {
    const Symbol* found = find_only(*this, name, [&](const Symbol& s) { return s.name == name; });
    if (found == nullptr) {
        found = find_only(*this, name, [&](const Symbol& s) { return has_source_name(s, name); });
    }
    if (found != nullptr) {
        return *found;
    }
    throw InputError(fmt::format("{} has no symbol '{}'; {}", path_, name,
                                 symbols().empty() ? "it is stripped, so build it without -s"
                                                   : "`nm` lists those that it has"));
}

const Symbol& Program::variable(std::string_view name) const {
    const Symbol& found = symbol(name);
    if (found.type == Symbol::Type::thread_local_variable) {
        throw InputError(
            fmt::format("'{}' is thread-local; name a global or static variable", name));
    }
    if (found.size == 0) {
        throw InputError(fmt::format(
            "the symbol '{}' has no size; name a variable, or give it a .size directive", name));
    }
    return found;
}

std::uint64_t Program::locate(std::string_view location, std::uint64_t bias) const {
    if (!location.empty() && location.front() >= '0' && location.front() <= '9') {
        return parse_integer(location, "an address");
    }
    const std::size_t plus = location.rfind('+');
    const Symbol& found = symbol(location.substr(0, plus));
    if (found.type == Symbol::Type::variable || found.type == Symbol::Type::thread_local_variable) {
        throw InputError(
            fmt::format("'{}' is a variable; name a function or a label of code", found.name));
    }
    const bool has_offset = plus != std::string_view::npos;
    return found.address + bias +
           (has_offset ? parse_integer(location.substr(plus + 1), "an offset") : 0);
}

const Symbol* Program::function_at(std::uint64_t address) const {
    const SymbolTable& known = table();
    const auto after =
        std::ranges::upper_bound(known.functions, address, {},
                                 [&](std::size_t index) { return known.symbols[index].address; });
    if (after == known.functions.begin()) {
        return nullptr;
    }
    const Symbol& function = known.symbols[*std::prev(after)];
    return address - function.address < function.size ? &function : nullptr;
}

} // namespace upset::program
