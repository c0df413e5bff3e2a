#include "sim/platform/board/setup.hpp"

#include "common/error.hpp"

#include <algorithm>
#include <elf.h>
#include <fmt/core.h>

namespace upset::sim::board {

Setup::Setup(Config board, const program::Program& program)
    : config(std::move(board)), is_narrow(program.image().address_bits == 32) {
    const program::Image& image = program.image();
    if (image.machine != EM_RISCV || !image.little_endian) {
        throw InputError(fmt::format("{} is a program for {}, but a board runs RISC-V; build it "
                                     "with riscv64-unknown-elf-gcc",
                                     program.path(), program.architecture()));
    }
    if (image.position_independent || image.interpreter) {
        throw InputError(program.path() + " is a Linux program; leave out --board");
    }
    for (const program::Segment& segment : image.segments) {
        const auto contents = contents_of(segment, program);
        const auto holds = [&](const Region& region) {
            return region.holds(contents.first, contents.second.size());
        };
        if (!contents.second.empty() && std::ranges::none_of(config.regions, holds)) {
            throw InputError(fmt::format(
                "{} has {} bytes to load at {:#x}, where the board has no memory; link it for the "
                "board, describe the part in a board file, or for a Linux program leave out "
                "--board",
                program.path(), segment.file_size, segment.load_address));
        }
    }
    for (const program::Symbol& symbol : program.symbols()) {
        if (symbol.name == "tohost" || symbol.name == "fromhost") {
            (symbol.name == "tohost" ? to_host : from_host) = symbol.address;
        }
    }
}

/// The default linker script puts the file's own headers into the page before the code.
std::pair<std::uint64_t, std::string_view>
Setup::contents_of(const program::Segment& segment, const program::Program& program) const {
    constexpr std::uint64_t most_header_bytes = 0x1000;
    const std::string_view bytes = program.bytes().substr(segment.file_offset, segment.file_size);
    for (const Region& region : config.regions) {
        const std::uint64_t before = region.start - segment.load_address;
        if (segment.file_offset == 0 &&
            before <= std::min<std::uint64_t>(most_header_bytes, bytes.size())) {
            return {region.start, bytes.substr(before)};
        }
    }
    return {segment.load_address, bytes};
}

} // namespace upset::sim::board
