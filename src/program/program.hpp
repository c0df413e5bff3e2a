// An ELF file: what to load, and its symbols.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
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

struct Segment {
    std::uint64_t address = 0; ///< as linked
    std::uint64_t size = 0;    ///< in memory, where zeros follow the file's bytes
    std::uint64_t file_offset = 0;
    std::uint64_t file_size = 0;
    bool readable = false;
    bool writable = false;
    bool executable = false;
    std::uint64_t load_address = 0; ///< where firmware has it before it starts
};

/// What a loader needs to know.
struct Image {
    std::uint16_t machine = 0; ///< an EM_ number
    unsigned address_bits = 0;
    bool little_endian = true;
    bool position_independent = false;
    bool executable_stack = false;
    std::uint64_t entry = 0;
    std::uint64_t header_address = 0; ///< of the program headers, as linked
    std::uint64_t header_count = 0;
    std::optional<std::string> interpreter;
    std::vector<Segment> segments; ///< at least one; each lies within the file
};

/// A library needs no entry point.
enum class Role : std::uint8_t { program, library };

class Program {
public:
    static constexpr std::uint64_t size_limit = std::uint64_t{1} << 30;

    /// Throws InputError for a file that is missing, not ELF, a script, cut short or not
    /// executable.
    static Program read(const std::string& path, Role role = Role::program);
    /// The same for a file that is already in memory.
    static Program parse(const std::string& path, std::string bytes, Role role = Role::program);

    [[nodiscard]] const std::string& path() const { return path_; }
    [[nodiscard]] std::string_view bytes() const { return *bytes_; }
    [[nodiscard]] const Image& image() const { return image_; }
    /// The instruction set as users call it, such as "x86-64" or "32-bit RISC-V".
    [[nodiscard]] std::string architecture() const;

    /// Throws InputError if no symbol has the name, or several at different addresses do.
    /// A C++ name may be given as in the source, with or without its parameters.
    [[nodiscard]] const Symbol& symbol(std::string_view name) const;
    /// Likewise, and unless it is a global or static variable with a size.
    [[nodiscard]] const Symbol& variable(std::string_view name) const;
    /// The address of code that is named as `SYMBOL`, `SYMBOL+OFFSET` or a number. `bias` is added
    /// to a symbol's.
    [[nodiscard]] std::uint64_t locate(std::string_view location, std::uint64_t bias = 0) const;
    /// The function that holds an address as linked, or null.
    [[nodiscard]] const Symbol* function_at(std::uint64_t address) const;
    /// Sorted by address.
    [[nodiscard]] const std::vector<Symbol>& symbols() const { return table().symbols; }

private:
    struct SymbolTable {
        std::once_flag is_read;
        std::vector<Symbol> symbols;
        std::vector<std::size_t> functions; ///< indices into `symbols`, one for each address
    };

    /// Is read at its first use, which most single runs never make.
    [[nodiscard]] const SymbolTable& table() const;

    std::string path_;
    std::shared_ptr<const std::string> bytes_;
    Image image_;
    std::shared_ptr<SymbolTable> table_ = std::make_shared<SymbolTable>();
};

} // namespace upset::program
