#include "sim/memory/arena.hpp"

#include <algorithm>
#include <bit>

namespace upset::sim {
namespace {

constexpr std::array accesses{Access::load, Access::store, Access::fetch};
/// Where programs keep their heaps and stacks, huge pages spare the host faults and TLB misses.
constexpr std::size_t dense_size = std::size_t{256} << 20;
/// Small programs stay within this much of either end, and start sooner with small pages.
constexpr std::size_t sparse_size = 2 << 20;

} // namespace

Arena::Arena()
    : space_(below_guest + address_space_size),
      note_space_(address_space_size / page_size * sizeof(PageNotes)),
      guest_(space_.at(below_guest)), notes_(note_space_.at<PageNotes>()) {
    Reservation::prefer_huge_pages(guest_ + sparse_size, dense_size);
    Reservation::prefer_huge_pages(guest_ + address_space_size - sparse_size - dense_size,
                                   dense_size);
}

void Arena::grant_page(Access access, std::uint64_t page) {
    list_granted(page);
    std::fill_n(grants(access) + first_line_of(page).value, lines_per_page, Grant::direct);
}

void Arena::revoke(VirtualLine line) {
    if (notes_[page_of(line)].has_grants) {
        for (const Access access : accesses) {
            revoke(access, line);
        }
    }
}

void Arena::revoke_page(Access access, std::uint64_t page) {
    if (notes_[page].has_grants) {
        std::fill_n(grants(access) + first_line_of(page).value, lines_per_page, Grant::none);
    }
}

void Arena::revoke_page(std::uint64_t page) {
    for (const Access access : accesses) {
        revoke_page(access, page);
    }
}

void Arena::revoke_all() {
    for (const std::uint64_t page : granted_pages_) {
        revoke_page(page);
        notes_[page].has_grants = false;
    }
    granted_pages_.clear();
}

void Arena::mark_code(VirtualLine line) {
    notes_[page_of(line)].code |= std::uint64_t{1} << (line.value % lines_per_page);
    revoke(Access::store, line);
}

void Arena::report_code(std::uint64_t page, std::uint64_t lines_of_page) {
    for (std::uint64_t rest = lines_of_page; rest != 0; rest &= rest - 1) {
        changed_code_.push_back(first_line_of(page) + std::countr_zero(rest));
        notes_[page].code &= ~lines_of_page;
    }
}

} // namespace upset::sim
