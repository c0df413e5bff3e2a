#include "sim/platform/loader.hpp"

#include "common/error.hpp"
#include "sim/platform/mappings.hpp"
#include "sim/platform/paths.hpp"

#include <elf.h>
#include <fmt/core.h>

namespace upset::sim {
namespace os {
namespace {

using program::Program;
using program::Segment;

constexpr Permissions read_write = may_read | may_write;

void require_rv64(const Program& program) {
    const program::Image& image = program.image();
    if (image.machine != EM_RISCV || image.address_bits != 64 || !image.little_endian) {
        throw InputError(
            fmt::format("{} is a program for {}, but the simulator runs 64-bit "
                        "RISC-V; build it with riscv64-linux-gnu-gcc, or for firmware add --board",
                        program.path(), program.architecture()));
    }
    const std::uint64_t bias = load_bias(program);
    for (const Segment& segment : image.segments) {
        if (!in_address_space(segment.address, segment.size) ||
            segment.address + bias < lowest_address ||
            segment.address + bias + segment.size > signal_return_page) {
            throw InputError(fmt::format(
                "{} has a segment at {:#x}, outside the addresses {:#x} to {:#x} that a Linux "
                "program may use here; link it for Linux with the default layout",
                program.path(), segment.address, lowest_address, signal_return_page));
        }
    }
}

std::optional<Program> read_loader(const State& state, const Program& program) {
    const std::optional<std::string>& path = program.image().interpreter;
    if (!path) {
        return std::nullopt;
    }
    const NodeId id = resolve(state, state.working_folder, *path, {.sysroot_first = true}).node;
    if (id == no_node || state.files.node(id).kind != Node::Kind::file || !state.files.load(id)) {
        throw InputError(fmt::format(
            "{} needs the loader {}, which is not in the sysroot; install libc6-riscv64-cross, "
            "name its folder with --sysroot, or link with -static",
            program.path(), *path));
    }
    const HostFiles::File& file = state.files.host().file(id);
    Program loader = Program::parse(file.path, file.bytes.value_or(""));
    require_rv64(loader);
    return loader;
}

/// Where the last segment ends, as linked.
std::uint64_t end_of(const Program& program) {
    std::uint64_t end = 0;
    for (const Segment& segment : program.image().segments) {
        end = std::max(end, page_ceiling(segment.address + segment.size));
    }
    return end;
}

void place(Call& call, const Area& area, Permissions permissions, std::uint64_t address = 0,
           std::span<const std::byte> bytes = {}) {
    if (!map_area(call, area, read_write) ||
        (!bytes.empty() && !call.memory.write(VirtualAddress(address), bytes)) ||
        !call.memory.protect(VirtualAddress(area.start), area.end - area.start, permissions)) {
        throw InputError(fmt::format("the program and its stack of 8 MiB do not fit into {} KiB "
                                     "of memory; give the machine more",
                                     call.memory.physical_size() >> 10));
    }
}

void place_segment(Call& call, std::string_view file, const Segment& segment, std::uint64_t bias) {
    const std::uint64_t address = segment.address + bias;
    const Area area{page_floor(address), page_ceiling(address + segment.size), Area::Backing::copy};
    // Linux maps whole pages of the file, so its neighbouring bytes show around a segment.
    std::string_view bytes;
    std::uint64_t lead = 0;
    if (segment.file_size != 0) {
        lead = std::min(address - area.start, segment.file_offset);
        const bool zero_tail = segment.size > segment.file_size;
        bytes = file.substr(segment.file_offset - lead,
                            lead + (zero_tail ? segment.file_size : area.end - address));
    }
    const int permissions = (segment.readable ? may_read : 0) |
                            (segment.writable ? read_write : 0) |
                            (segment.executable ? may_execute : 0);
    place(call, area, static_cast<Permissions>(permissions), address - lead,
          std::as_bytes(std::span(bytes)));
    const Area zeros{page_ceiling(address + segment.file_size), area.end};
    if (!zeros.empty()) {
        call.state.space.edit().add(zeros);
    }
}

void place_program(Call& call, const Program& program, std::uint64_t bias) {
    for (const Segment& segment : program.image().segments) {
        place_segment(call, program.bytes(), segment, bias);
    }
}

} // namespace

void load_program(Call& call, const Program& program, const Launch& launch) {
    require_rv64(program);
    const program::Image& image = program.image();
    const std::uint64_t bias = load_bias(program);
    place_program(call, program, bias);
    AddressSpace& space = call.state.space.edit();
    space.heap_start = space.heap_end = bias + end_of(program);

    // `li a7, 139` and `ecall`: unwinders know a signal frame by these very words.
    constexpr std::array<std::uint32_t, 2> signal_return{0x08b00893, 0x00000073};
    place(call, {signal_return_page, mappings_top, Area::Backing::copy}, may_read | may_execute,
          signal_return_page, std::as_bytes(std::span(signal_return)));
    place(call, {stack_top - stack_size, stack_top},
          image.executable_stack ? read_write | may_execute : read_write);

    LoadedAddresses loaded{bias + image.header_address, image.header_count, bias + image.entry};
    call.cpu.pc = loaded.entry;
    if (const std::optional<Program> loader = read_loader(call.state, program)) {
        if (loader->image().position_independent) {
            loaded.loader = signal_return_page - end_of(*loader);
        }
        place_program(call, *loader, loaded.loader);
        call.cpu.pc = loaded.loader + loader->image().entry;
    }
    call.cpu.pc &= ~std::uint64_t{1};
    call.cpu.registers[stack_pointer] = write_initial_stack(call, launch, loaded);
}

} // namespace os

void require_runnable(const program::Program& program, const std::string& sysroot) {
    os::require_rv64(program);
    os::read_loader(os::State(std::make_shared<HostFiles>(HostFiles::Options{sysroot, {}})),
                    program);
}

std::uint64_t load_bias(const program::Program& program) {
    return program.image().position_independent ? os::position_independent_bias : 0;
}

} // namespace upset::sim
