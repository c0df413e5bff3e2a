// Reads an ELF file with libelf, and checks that it is a whole program.
#pragma once

#include "program/program.hpp"

namespace upset::program {

/// Throws InputError, naming `path`.
Image read_image(const std::string& path, std::string_view bytes, Role role);
/// Of a file that `read_image` has taken.
std::vector<Symbol> read_symbols(const std::string& path, std::string_view bytes);

} // namespace upset::program
