#include "backend/embedded/libraries.hpp"

#include "backend/embedded/peek.hpp"

#include <elf.h>

#include <filesystem>

namespace upset::embedded {
namespace {

constexpr std::size_t most_libraries = 1024;
constexpr std::uint64_t word = 8;

/// The value of DT_DEBUG, which points to glibc's `r_debug`; or 0.
std::uint64_t debugger_record(const program::Program& program, sim::MemorySystem& memory) {
    const program::Image& image = program.image();
    const std::uint64_t bias = sim::load_bias(program);
    for (std::uint64_t index = 0; index < image.header_count; ++index) {
        Elf64_Phdr header{};
        peek(memory, VirtualAddress(bias + image.header_address + (index * sizeof header)),
             std::as_writable_bytes(std::span(&header, 1)));
        for (std::uint64_t at = 0; header.p_type == PT_DYNAMIC && at < header.p_memsz;
             at += 2 * word) {
            const std::uint64_t tag =
                peek_word(memory, bias + header.p_vaddr + at).value_or(DT_NULL);
            if (tag == DT_NULL) {
                break;
            }
            if (tag == DT_DEBUG) {
                return peek_word(memory, bias + header.p_vaddr + at + word).value_or(0);
            }
        }
    }
    return 0;
}

std::string text_at(sim::MemorySystem& memory, std::uint64_t address) {
    std::string text(4096, '\0');
    peek(memory, VirtualAddress(address), std::as_writable_bytes(std::span(text)));
    return text.substr(0, text.find('\0'));
}

} // namespace

std::vector<Library> loaded_libraries(const Subject& subject, sim::MemorySystem& memory) {
    if (!subject.program().image().interpreter) {
        return {};
    }
    const auto field = [&](std::uint64_t record, std::uint64_t index) {
        return peek_word(memory, record + (index * word)).value_or(0);
    };
    std::vector<Library> libraries;
    // `r_debug.r_map`, and in each `link_map`: l_addr, l_name, l_ld and l_next.
    std::uint64_t link = field(debugger_record(subject.program(), memory), 1);
    for (std::size_t count = 0; link != 0 && count < most_libraries;
         ++count, link = field(link, 3)) {
        const std::string name = text_at(memory, field(link, 1));
        for (const std::string& path : {subject.workload().sysroot + "/" + name, name}) {
            if (std::error_code error; std::filesystem::is_regular_file(path, error)) {
                libraries.push_back(
                    {std::filesystem::path(path).lexically_normal(), field(link, 0)});
                break;
            }
        }
    }
    return libraries;
}

} // namespace upset::embedded
