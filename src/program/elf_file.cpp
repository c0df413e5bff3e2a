#include "program/elf_file.hpp"

#include "common/error.hpp"

#include <fmt/core.h>
#include <gelf.h>

namespace upset::program {
namespace {

std::optional<Symbol::Type> type_of(const GElf_Sym& symbol) {
    switch (GELF_ST_TYPE(symbol.st_info)) {
    case STT_FUNC:
    case STT_GNU_IFUNC: return Symbol::Type::function;
    case STT_OBJECT: return Symbol::Type::variable;
    case STT_TLS: return Symbol::Type::thread_local_variable;
    case STT_NOTYPE: return Symbol::Type::label;
    default: return std::nullopt;
    }
}

class ElfFile {
public:
    ElfFile(std::string path, std::string_view bytes) : path_(std::move(path)), bytes_(bytes) {
        require_elf();
        elf_version(EV_CURRENT);
        // libelf takes the bytes as writable, but converts into buffers of its own.
        elf_.reset(elf_memory(const_cast<char*>(bytes_.data()), bytes_.size()));
        require_intact(elf_ && gelf_getehdr(elf_.get(), &header_) != nullptr);
        require_within(header_.e_phoff, std::uint64_t{header_.e_phnum} * header_.e_phentsize);
        require_within(header_.e_shoff, std::uint64_t{header_.e_shnum} * header_.e_shentsize);
    }

    [[nodiscard]] Image image(Role role) const {
        if (header_.e_type == ET_REL) {
            refuse("is an object file; link it into a program first");
        }
        if (header_.e_type != ET_EXEC && header_.e_type != ET_DYN) {
            refuse("is an ELF file but not a program; name a linked program");
        }
        Image image;
        image.machine = header_.e_machine;
        image.address_bits = header_.e_ident[EI_CLASS] == ELFCLASS64 ? 64 : 32;
        image.little_endian = header_.e_ident[EI_DATA] == ELFDATA2LSB;
        image.position_independent = header_.e_type == ET_DYN;
        image.entry = header_.e_entry;
        image.header_count = header_.e_phnum;
        bool needs_libraries = false;
        for (int index = 0; index < header_.e_phnum; ++index) {
            GElf_Phdr header;
            require_intact(gelf_getphdr(elf_.get(), index, &header) != nullptr);
            add_header(header, image);
            needs_libraries |= header.p_type == PT_DYNAMIC && names_a_library(header);
        }
        if (role == Role::program && image.position_independent &&
            (image.entry == 0 || (needs_libraries && !image.interpreter))) {
            refuse("is a library with no entry point; name a program that uses it");
        }
        require_intact(!image.segments.empty());
        return image;
    }

    [[nodiscard]] std::vector<Symbol> symbols() const {
        std::vector<Symbol> symbols = symbols_in(SHT_SYMTAB);
        return symbols.empty() ? symbols_in(SHT_DYNSYM) : symbols;
    }

private:
    [[noreturn]] void refuse(std::string_view reason) const {
        throw InputError(fmt::format("{} {}", path_, reason));
    }

    void require_elf() const {
        if (bytes_.empty()) {
            refuse("is empty; name a compiled program");
        }
        const std::string_view magic = bytes_.substr(0, SELFMAG);
        if (magic != ELFMAG) {
            refuse(magic.starts_with("#!")
                       ? "is a script; name a compiled program, such as the script's interpreter"
                       : "is not an ELF file; name a compiled Linux program");
        }
    }

    void require_intact(bool intact) const {
        if (!intact) {
            refuse("is cut short or damaged; copy or build it again");
        }
    }

    void require_within(std::uint64_t offset, std::uint64_t size) const {
        require_intact(size == 0 || (offset <= bytes_.size() && size <= bytes_.size() - offset));
    }

    void add_header(const GElf_Phdr& header, Image& image) const {
        if (header.p_type == PT_GNU_STACK) {
            image.executable_stack = (header.p_flags & PF_X) != 0;
        } else if (header.p_type == PT_INTERP) {
            require_within(header.p_offset, header.p_filesz);
            require_intact(header.p_filesz > 1);
            const std::string_view name = bytes_.substr(header.p_offset, header.p_filesz);
            image.interpreter = name.substr(0, name.find('\0'));
        } else if (header.p_type == PT_LOAD && header.p_memsz != 0) {
            require_within(header.p_offset, header.p_filesz);
            require_intact(header.p_filesz <= header.p_memsz && header.p_memsz <= ~header.p_vaddr);
            image.segments.push_back({header.p_vaddr, header.p_memsz, header.p_offset,
                                      header.p_filesz, (header.p_flags & PF_R) != 0,
                                      (header.p_flags & PF_W) != 0, (header.p_flags & PF_X) != 0,
                                      header.p_paddr});
            if (header_.e_phoff - header.p_offset < header.p_filesz) {
                image.header_address = header.p_vaddr + (header_.e_phoff - header.p_offset);
            }
        }
    }

    [[nodiscard]] bool names_a_library(const GElf_Phdr& dynamic) const {
        require_within(dynamic.p_offset, dynamic.p_filesz);
        Elf_Data* data = elf_getdata_rawchunk(
            elf_.get(), static_cast<std::int64_t>(dynamic.p_offset), dynamic.p_filesz, ELF_T_DYN);
        GElf_Dyn entry;
        for (int index = 0; gelf_getdyn(data, index, &entry) != nullptr; ++index) {
            if (entry.d_tag == DT_NEEDED) {
                return true;
            }
        }
        return false;
    }

    [[nodiscard]] std::vector<Symbol> symbols_in(GElf_Word table_type) const {
        for (Elf_Scn* section = elf_nextscn(elf_.get(), nullptr); section != nullptr;
             section = elf_nextscn(elf_.get(), section)) {
            GElf_Shdr header;
            if (gelf_getshdr(section, &header) != nullptr && header.sh_type == table_type) {
                return read_table(elf_getdata(section, nullptr), header.sh_link);
            }
        }
        return {};
    }

    [[nodiscard]] std::vector<Symbol> read_table(Elf_Data* table, std::size_t strings) const {
        std::vector<Symbol> symbols;
        GElf_Sym entry;
        for (int index = 0; gelf_getsym(table, index, &entry) != nullptr; ++index) {
            const char* text = elf_strptr(elf_.get(), strings, entry.st_name);
            const std::string_view name = text == nullptr ? "" : text;
            const auto type = type_of(entry);
            // Assemblers mark code and data with `$x` and `$d`, and call their own labels `.L`.
            if (type && entry.st_shndx != SHN_UNDEF && !name.empty() && !name.starts_with('$') &&
                !name.starts_with(".L")) {
                symbols.push_back({std::string(name.substr(0, name.find('@'))), entry.st_value,
                                   entry.st_size, *type});
            }
        }
        return symbols;
    }

    std::string path_;
    std::string_view bytes_;
    std::unique_ptr<Elf, int (*)(Elf*)> elf_{nullptr, elf_end};
    GElf_Ehdr header_{};
};

} // namespace

Image read_image(const std::string& path, std::string_view bytes, Role role) {
    return ElfFile(path, bytes).image(role);
}

std::vector<Symbol> read_symbols(const std::string& path, std::string_view bytes) {
    return ElfFile(path, bytes).symbols();
}

} // namespace upset::program
