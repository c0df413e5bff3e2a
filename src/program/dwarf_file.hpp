// An ELF file opened with libdw, and indexes of its entries. Only src/program includes this.
#pragma once

#include "program/program.hpp"

#include <elfutils/libdw.h>

#include <functional>
#include <map>

namespace upset::program {

template <class Visit>
void for_each_child(Dwarf_Die parent, const Visit& visit) {
    Dwarf_Die child;
    for (int status = dwarf_child(&parent, &child); status == 0;
         status = dwarf_siblingof(&child, &child)) {
        visit(child);
    }
}

/// As in the source, also for an inlined or out-of-line instance. Empty if it has none.
std::string name_of(Dwarf_Die entry);

class DwarfFile {
public:
    explicit DwarfFile(const Program& program);

    [[nodiscard]] Elf* elf() const { return elf_.get(); }
    /// Of `.debug_frame` and `.eh_frame`; each may be null.
    [[nodiscard]] std::array<Dwarf_CFI*, 2> frame_tables() const;

    std::optional<Dwarf_Die> unit_at(std::uint64_t pc);
    /// The function that holds `pc`, then the blocks and inlined calls in it that do.
    std::vector<Dwarf_Die> scopes_at(std::uint64_t pc);

    /// Shows each entry of each unit, with the function that it lies in.
    using Visit = std::function<void(Dwarf_Die, const std::optional<Dwarf_Die>&)>;
    void for_each_entry(const Visit& visit) const;

    struct Static {
        Dwarf_Die variable;
        std::optional<Dwarf_Die> function;
    };
    /// By address.
    const std::map<std::uint64_t, Static>& statics();

private:
    struct Range {
        std::uint64_t end;
        Dwarf_Die entry;
    };
    using Ranges = std::map<std::uint64_t, Range>;

    static std::optional<Dwarf_Die> find(const Ranges& ranges, std::uint64_t pc);
    void add_ranges(Dwarf_Die entry, Ranges& ranges) const;
    void add_functions(Dwarf_Die scope, Ranges& functions, unsigned depth) const;

    std::string bytes_; ///< libelf may change them in place
    bool has_code_at_zero_;
    std::unique_ptr<Elf, int (*)(Elf*)> elf_{nullptr, elf_end};
    std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf_{nullptr, dwarf_end};
    std::unique_ptr<Dwarf_CFI, int (*)(Dwarf_CFI*)> exception_frames_{nullptr, dwarf_cfi_end};
    std::vector<Dwarf_Die> units_;
    Ranges unit_ranges_;
    std::map<const void*, Ranges> functions_; ///< by unit
    std::optional<std::map<std::uint64_t, Static>> statics_;
};

} // namespace upset::program
