#include "differential/image.hpp"

#include <elf.h>
#include <fmt/core.h>

#include <csignal>
#include <cstddef>
#include <cstring>
#include <span>
#include <stdexcept>

namespace upset::test {
namespace {

/// Where no random arithmetic on the stack pointer is likely to land.
constexpr std::uint64_t signal_stack = 0x3'5a5a'0000;
constexpr std::uint64_t signal_stack_size = 4 * layout::page;

// From Linux's ABI for riscv64.
constexpr int sys_write = 64;
constexpr int sys_exit = 93;
constexpr int sys_sigaltstack = 132;
constexpr int sys_rt_sigaction = 134;
constexpr int sys_rt_sigreturn = 139;
constexpr int siginfo_address = 16;
constexpr int ucontext_registers = 176;

struct Segment {
    std::uint64_t address;
    std::uint32_t flags;
    std::span<const std::byte> bytes;
};

std::string link(std::uint64_t entry, const std::vector<Segment>& segments) {
    std::string file(layout::page, '\0');
    Elf64_Ehdr header{};
    std::memcpy(header.e_ident, ELFMAG, SELFMAG);
    header.e_ident[EI_CLASS] = ELFCLASS64;
    header.e_ident[EI_DATA] = ELFDATA2LSB;
    header.e_ident[EI_VERSION] = EV_CURRENT;
    header.e_type = ET_EXEC;
    header.e_machine = EM_RISCV;
    header.e_version = EV_CURRENT;
    header.e_entry = entry;
    header.e_phoff = header.e_ehsize = sizeof header;
    header.e_flags = EF_RISCV_RVC | EF_RISCV_FLOAT_ABI_DOUBLE;
    header.e_phentsize = sizeof(Elf64_Phdr);
    header.e_phnum = segments.size();
    std::memcpy(file.data(), &header, sizeof header);

    std::size_t next = header.e_phoff;
    for (const auto& [address, flags, bytes] : segments) {
        const std::uint64_t size = (bytes.size() + layout::page - 1) & -layout::page;
        const Elf64_Phdr row{PT_LOAD, flags, file.size(), address,
                             address, size,  size,        layout::page};
        file.resize(file.size() + size);
        std::memcpy(&file[row.p_offset], bytes.data(), bytes.size());
        std::memcpy(&file[next], &row, sizeof row);
        next += sizeof row;
    }
    return file;
}

} // namespace

Image::Image(bool writable_code, std::vector<std::uint64_t> data)
    : writable_code_(writable_code), data_(std::move(data)) {
    data_.resize(layout::data_words);
    emit_handler();
    entry_ = here();
    install_handler();
    for (Word r = 0; r < 32; ++r) {
        emit(i_type(op::addi, r, x::zero, 0));
        emit(r_type(op::fmv_d_x, r, x::zero, 0));
    }
}

std::uint64_t Image::emit(Word word) {
    const std::uint64_t address = here();
    code_.push_back(bits(word, 15, 0));
    if (!is_compressed(word)) {
        code_.push_back(bits(word, 31, 16));
    }
    return address;
}

Word Image::word_at(std::uint64_t address) const {
    const std::size_t index = (address - layout::code) / 2;
    const Word low = code_.at(index);
    return is_compressed(low) ? low : low | Word{code_.at(index + 1)} << 16;
}

void Image::aim(std::uint64_t jump, std::uint64_t target) {
    const auto distance = static_cast<std::int64_t>(target - jump);
    const Word word = with_distance(word_at(jump), distance);
    if (std::abs(distance) >= (is_compressed(word) ? 256 : 4096)) {
        throw std::logic_error("the generator made a branch that is too long");
    }
    std::memcpy(&code_[(jump - layout::code) / 2], &word, is_compressed(word) ? 2 : 4);
}

std::uint64_t Image::add_constants(const std::vector<std::uint64_t>& values) {
    const std::uint64_t address = layout::constants + 8 * constants_.size();
    constants_.insert(constants_.end(), values.begin(), values.end());
    return address;
}

void Image::set(Word rd, std::uint64_t value) {
    const bool direct = value < 0x7fff'f800 || rd == x::zero;
    const std::uint64_t number = direct ? value : add_constants({value});
    emit(opcode::lui | rd << 7 | bits(number + 0x800, 31, 12) << 12);
    emit(i_type(direct ? op::addi : op::ld, rd, rd, bits(number, 11, 0)));
}

void Image::system_call(int number) {
    emit(i_type(op::addi, x::a7, x::zero, number));
    emit(op::ecall);
}

void Image::write_memory(std::uint64_t address, std::uint64_t size) {
    set(x::a0, 1);
    set(x::a1, address);
    set(x::a2, size);
    system_call(sys_write);
}

void Image::emit_handler() {
    // The record's first two words go into the padding before the saved registers.
    constexpr int saved = offsetof(Record, registers);
    emit(i_type(op::addi, x::s0, x::a2, ucontext_registers - saved));
    emit(i_type(op::ld, x::t0, x::a1, siginfo_address));
    emit(s_type(op::sd, x::a0, x::s0, offsetof(Record, signal)));
    emit(s_type(op::sd, x::t0, x::s0, offsetof(Record, address)));
    emit(s_type(op::sw, x::zero, x::s0, offsetof(Record, fcsr) + 4));
    set(x::a0, 1);
    emit(i_type(op::addi, x::a1, x::s0, 0));
    set(x::a2, offsetof(Record, window));
    system_call(sys_write);
    write_memory(layout::window, layout::window_size);

    emit(i_type(op::ld, x::t0, x::s0, saved));
    emit(i_type(op::ld, x::t1, x::s0, saved + 8 * x::ra));
    set(x::t2, layout::constants);
    const std::uint64_t if_astray = emit(r_type(op::blt, 0, x::t2, x::t0));
    emit(i_type(op::lhu, x::t2, x::t0, 0));
    emit(i_type(op::andi, x::t2, x::t2, 3));
    emit(i_type(op::sltiu, x::t2, x::t2, 3));
    emit(i_type(op::slli, x::t2, x::t2, 1));
    emit(i_type(op::addi, x::t1, x::t0, 4));
    emit(r_type(op::sub, x::t1, x::t1, x::t2));
    aim(if_astray, here());
    emit(s_type(op::sd, x::t1, x::s0, saved));
    system_call(sys_rt_sigreturn);
}

void Image::install_handler() {
    set(x::a0, add_constants({signal_stack, 0, signal_stack_size}));
    set(x::a1, 0);
    system_call(sys_sigaltstack);
    const std::uint64_t action = add_constants({layout::code, SA_SIGINFO | SA_ONSTACK, 0});
    for (const int signal : {SIGILL, SIGTRAP, SIGBUS, SIGSEGV}) {
        set(x::a0, signal);
        set(x::a1, action);
        set(x::a2, 0);
        set(x::a3, 8);
        system_call(sys_rt_sigaction);
    }
}

void Image::finish() {
    write_memory(layout::scratch, 2 * layout::page);
    set(x::a0, 0);
    system_call(sys_exit);
}

std::string Image::elf() const {
    const auto data = std::as_bytes(std::span(data_));
    const std::vector<std::byte> stack(signal_stack_size);
    std::vector<std::uint16_t> cut_code(layout::page / 2, 0x0505); // c.addi a0, 1
    cut_code.back() = op::addi;
    const std::uint32_t code_flags = PF_R | PF_X | (writable_code_ ? PF_W : 0);
    return link(entry_, {{layout::code, code_flags, std::as_bytes(std::span(code_))},
                         {layout::constants, PF_R, std::as_bytes(std::span(constants_))},
                         {layout::scratch, PF_R | PF_W, data.first(2 * layout::page)},
                         {layout::read_only, PF_R, data.last(layout::page)},
                         {layout::cut_code, PF_R | PF_X, std::as_bytes(std::span(cut_code))},
                         {signal_stack, PF_R | PF_W, stack}});
}

std::string Image::listing(std::uint64_t first, std::uint64_t last) const {
    std::string text;
    for (std::uint64_t address = first; address <= last && address < here();) {
        const Word word = word_at(address);
        const int size = is_compressed(word) ? 2 : 4;
        text += fmt::format(".insn {:#0{}x} # {:#x}\n", word, 2 + 2 * size, address);
        address += size;
    }
    return text;
}

} // namespace upset::test
