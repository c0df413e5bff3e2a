// Reads an ELF file with libelf, and checks that it is a whole program.
#pragma once

#include "program/program.hpp"

namespace upset::program {

struct ElfContents {
    Image image;
    std::vector<Symbol> symbols;
};

/// Throws InputError, naming `path`. libelf may convert `bytes` in place, so it gets a copy.
ElfContents read_elf(const std::string& path, std::string bytes);

} // namespace upset::program
