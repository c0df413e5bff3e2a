// Reads types from DWARF. Only src/program includes this.
#pragma once

#include "program/data_type.hpp"
#include "program/dwarf_file.hpp"

namespace upset::program {

/// Each type is read once, and lasts as long as this. Throws InputError for one nested too deeply.
class DwarfTypes {
public:
    explicit DwarfTypes(DwarfFile& file) : file_(&file) {}

    /// Null if the variable has none.
    const DataType* type_of(Dwarf_Die variable);
    /// By its typedef or its tag. Null unless some unit defines it.
    const DataType* named(const std::string& name);
    /// Null for `void`, a function, or a structure that no unit defines.
    const DataType* target_of(const DataType& pointer);

private:
    const DataType* read(Dwarf_Die entry, unsigned depth);
    const DataType* read_type_of(Dwarf_Die entry, unsigned depth);
    DataType read_array(Dwarf_Die entry, unsigned depth);
    DataType read_structure(Dwarf_Die entry, unsigned depth);
    std::vector<Dwarf_Die> entries_named(const std::string& name);

    DwarfFile* file_;
    std::map<const void*, const DataType*> by_entry_;
    std::vector<std::unique_ptr<DataType>> types_;
    std::map<const DataType*, Dwarf_Die> pointers_;
    std::optional<std::multimap<std::string, Dwarf_Die>> names_;
};

} // namespace upset::program
