// The host memory behind a guest: its bytes, and the tables that let an engine reach them at once.
#pragma once

#include "sim/memory/line.hpp"
#include "sim/memory/reservation.hpp"

#include <vector>

namespace upset::sim {

enum class Access : std::uint8_t { load, store, fetch };

/// A grant says that an access to a line is allowed, and needs nothing but the bytes: it changes no
/// cache, snapshot or observer. Grants are only a cache of that fact, so any may be revoked.
enum class Grant : std::uint8_t {
    none = 0,
    direct = 0xff,
    /// For fetches: as `direct`, but the instructions there are not those in memory.
    translated_only = 0xfe,
};

/// Everything lies at fixed distances, so translated code needs one base register.
class Arena {
public:
    static constexpr std::uint64_t lines = address_space_size / line_size;
    static constexpr std::size_t engine_space_size = std::size_t{16} << 20;

    Arena();

    [[nodiscard]] std::byte* host(VirtualAddress address) const { return guest_ + address.value; }
    [[nodiscard]] Line& line(VirtualLine line) const {
        return *reinterpret_cast<Line*>(host(start_of(line)));
    }
    /// Free for the engines' own state. It ends where the guest's memory starts.
    [[nodiscard]] std::byte* engine_space() const { return guest_ - engine_space_size; }

    /// By virtual line. One more line than the address space has can be read, and has none.
    [[nodiscard]] Grant* grants(Access access) const {
        const std::size_t tables = static_cast<std::size_t>(access) + 1;
        return reinterpret_cast<Grant*>(engine_space() - (tables * table_size));
    }
    [[nodiscard]] Grant granted(Access access, VirtualLine line) const {
        return grants(access)[line.value];
    }
    void grant(Access access, VirtualLine line, Grant grant = Grant::direct) {
        list_granted(page_of(line));
        grants(access)[line.value] = grant;
    }
    void grant_page(Access access, std::uint64_t page);
    // NOLINTNEXTLINE(readability-make-member-function-const): the tables are this object's state.
    void revoke(Access access, VirtualLine line) { grants(access)[line.value] = Grant::none; }
    void revoke(VirtualLine line);
    void revoke_page(Access access, std::uint64_t page);
    void revoke_page(std::uint64_t page);
    void revoke_all();

    /// Asks to hear through `changed_code` when a fetch from the line may give something else.
    void mark_code(VirtualLine line);
    [[nodiscard]] bool is_code(VirtualLine line) const {
        return (notes_[page_of(line)].code >> (line.value % lines_per_page) & 1) != 0;
    }
    [[nodiscard]] bool has_code(std::uint64_t page) const { return notes_[page].code != 0; }
    void note_change(VirtualLine line) {
        if (is_code(line)) {
            report_code(page_of(line), std::uint64_t{1} << (line.value % lines_per_page));
        }
    }
    void note_page_change(std::uint64_t page) { report_code(page, notes_[page].code); }
    /// These lines have lost their mark.
    std::vector<VirtualLine>& changed_code() { return changed_code_; }

private:
    static constexpr std::size_t table_size = lines + (64 << 10);
    static constexpr std::size_t below_guest = (3 * table_size) + engine_space_size;

    struct PageNotes {
        std::uint64_t code; ///< a bit a line
        bool has_grants;
    };

    void list_granted(std::uint64_t page) {
        if (!notes_[page].has_grants) {
            notes_[page].has_grants = true;
            granted_pages_.push_back(page);
        }
    }
    void report_code(std::uint64_t page, std::uint64_t lines_of_page);

    Reservation space_;
    Reservation note_space_;
    std::byte* guest_;
    PageNotes* notes_;
    std::vector<std::uint64_t> granted_pages_;
    std::vector<VirtualLine> changed_code_;
};

} // namespace upset::sim
