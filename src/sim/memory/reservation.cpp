#include "sim/memory/reservation.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <system_error>

namespace upset::sim {

Reservation::Reservation(std::size_t size, Use use) : size_(size) {
    const int protection = PROT_READ | PROT_WRITE | (use == Use::code ? PROT_EXEC : 0);
    void* start =
        mmap(nullptr, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED) {
        throw std::system_error(
            errno, std::generic_category(),
            fmt::format("cannot reserve {} MiB of address space (see `ulimit -v`)", size >> 20));
    }
    // Use is sparse, so huge pages would multiply the memory that it takes.
    madvise(start, size, MADV_NOHUGEPAGE);
    start_ = static_cast<std::byte*>(start);
}

Reservation::~Reservation() {
    munmap(start_, size_);
}

void Reservation::prefer_huge_pages(std::byte* start, std::size_t size) {
    madvise(start, size, MADV_HUGEPAGE);
}

void Reservation::release(std::byte* start, std::size_t size) {
    madvise(start, size, MADV_DONTNEED);
}

} // namespace upset::sim
