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
        if (segment.file_size != 0 &&
            std::ranges::none_of(config.regions, [&](const Region& region) {
                return region.holds(segment.load_address, segment.file_size);
            })) {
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

} // namespace upset::sim::board
