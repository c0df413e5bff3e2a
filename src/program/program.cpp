#include "program/program.hpp"

#include "common/error.hpp"
#include "program/elf_file.hpp"

#include <elf.h>
#include <fmt/core.h>

#include <filesystem>
#include <fstream>

namespace upset::program {

Program Program::read(const std::string& path, Role role) {
    std::error_code error;
    const auto status = std::filesystem::status(path, error);
    if (error) {
        throw InputError(
            fmt::format("cannot open {}: {}; check the program's path", path, error.message()));
    }
    if (!std::filesystem::is_regular_file(status)) {
        throw InputError(fmt::format("{} is {}; name a compiled program", path,
                                     is_directory(status) ? "a folder" : "not a regular file"));
    }
    const std::uintmax_t size = std::filesystem::file_size(path);
    if (size > size_limit) {
        throw InputError(fmt::format("{} is larger than the limit of 1 GiB; strip it", path));
    }
    std::string bytes(size, '\0');
    if (!std::ifstream(path, std::ios::binary)
             .read(bytes.data(), static_cast<std::streamsize>(size))) {
        throw InputError(fmt::format("cannot read {}; check its permissions", path));
    }
    return parse(path, std::move(bytes), role);
}

Program Program::parse(const std::string& path, std::string bytes, Role role) {
    Program program;
    program.path_ = path;
    program.bytes_ = std::make_shared<const std::string>(std::move(bytes));
    program.image_ = read_image(path, program.bytes(), role);
    return program;
}

std::string Program::architecture() const {
    switch (image_.machine) {
    case EM_RISCV:
        return fmt::format("{}-bit {}RISC-V", image_.address_bits,
                           image_.little_endian ? "" : "big-endian ");
    case EM_X86_64: return "x86-64";
    case EM_386: return "x86";
    case EM_AARCH64: return "AArch64";
    case EM_ARM: return "Arm";
    case EM_MIPS: return "MIPS";
    case EM_PPC:
    case EM_PPC64: return "Power";
    case EM_SPARC:
    case EM_SPARCV9: return "SPARC";
    default: return fmt::format("ELF machine {}", image_.machine);
    }
}

} // namespace upset::program
