// An ELF file: what to load, and its symbols.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace upset::program {

struct Symbol {
    enum class Type : std::uint8_t { function, variable, thread_local_variable, label };

    std::string name;
    std::uint64_t address = 0; ///< as linked
    std::uint64_t size = 0;
    Type type = Type::label;
};

class Program {
public:
    /// Throws InputError for a file that is missing, not ELF, a script, cut short or not executable.
    static Program read(const std::string& path);

    /// Throws InputError if no symbol has the name, or several at different addresses do.
    [[nodiscard]] const Symbol& symbol(std::string_view name) const;
    /// The function that holds an address as linked, or null.
    [[nodiscard]] const Symbol* function_at(std::uint64_t address) const;
    [[nodiscard]] const std::vector<Symbol>& symbols() const;
};

} // namespace upset::program
