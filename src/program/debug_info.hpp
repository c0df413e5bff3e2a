// What a program's DWARF says about its code and variables.
#pragma once

#include "program/frame.hpp"
#include "program/program.hpp"

namespace upset::program {

class DwarfFile;

struct SourcePosition {
    std::string function;       ///< the innermost one, which may be inlined
    std::string outer_function; ///< the one that has the frame
    std::string file;
    std::uint64_t line = 0;
};

struct StaticVariable {
    std::string name;
    std::string function; ///< empty at file scope
    std::string file;
};

/// Addresses are as linked. Each query reads only what it needs, and takes tens of microseconds;
/// callers keep the answers. What is missing or damaged gives an empty answer. Not thread-safe.
class DebugInfo {
public:
    explicit DebugInfo(const Program& program);
    ~DebugInfo();
    DebugInfo(const DebugInfo&) = delete;
    DebugInfo& operator=(const DebugInfo&) = delete;

    SourcePosition position_of(std::uint64_t pc);
    /// Those in scope whose place is a register, or an offset from one. Outer scopes come first.
    std::vector<LocalPiece> locals_at(std::uint64_t pc);
    /// Of the registers below `registers`.
    std::optional<Unwinding> unwinding_at(std::uint64_t pc, unsigned registers);
    /// The one that starts there. The first call reads all units.
    std::optional<StaticVariable> static_variable_at(std::uint64_t address);

    struct Section {
        std::string name;
        std::uint64_t address = 0;
        std::uint64_t size = 0;
    };
    /// Those that are loaded.
    std::vector<Section> sections();

private:
    std::unique_ptr<DwarfFile> file_;
};

/// A C++ name as in the source; any other as it is.
std::string demangled(const std::string& name);

} // namespace upset::program
