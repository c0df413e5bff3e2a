// The kernel's use of memory: mappings, and reads and writes that leave the tags alone.
#include "sim/memory/line_pieces.hpp"
#include "sim/memory/memory_system.hpp"

#include <ranges>

namespace upset::sim {
namespace {

constexpr Line zeros{};

bool fits(VirtualAddress start, std::uint64_t size) {
    return start.value <= address_space_size && size <= address_space_size - start.value;
}

/// The pages that a range reaches inside the address space.
auto pages_of(VirtualAddress start, std::uint64_t size) {
    const std::uint64_t first = std::min(start.value, address_space_size);
    const std::uint64_t end = first + std::min(size, address_space_size - first);
    return std::views::iota(first / page_size,
                            (size == 0 ? first : end + page_size - 1) / page_size);
}

} // namespace

bool MemorySystem::allows(VirtualAddress start, std::uint64_t size, Permissions needed) const {
    if (!fits(start, size)) {
        return size == 0;
    }
    return std::ranges::all_of(pages_of(start, size), [&](std::uint64_t page) {
        const Mapping& mapping = space_.mapping(page);
        return mapping.exists && (mapping.permissions & needed) == needed;
    });
}

bool MemorySystem::map(VirtualAddress start, std::uint64_t size, Permissions permissions) {
    if (!fits(start, size) || size > physical_size()) {
        return false;
    }
    kernel_work_ += time_to_walk(size / page_size);
    std::uint64_t frames_needed = 0;
    for (const std::uint64_t page : pages_of(start, size)) {
        frames_needed += space_.mapping(page).exists ? 0 : 1;
    }
    if (frames_needed > space_.free_frames()) {
        return false;
    }
    unmap(start, size);
    for (const std::uint64_t page : pages_of(start, size)) {
        space_.map(page, permissions);
        zero_tracked_lines(page);
    }
    return true;
}

void MemorySystem::map_flat(VirtualAddress start, std::uint64_t size) {
    for (const std::uint64_t page : pages_of(start, size)) {
        space_.map_flat(page);
    }
}

/// All copies of a free frame's other lines are zero already.
void MemorySystem::zero_tracked_lines(std::uint64_t page) {
    const PhysicalLine first = space_.translate(first_line_of(page));
    for (auto line = hierarchy_.copies().next_tracked(first);
         line && *line < first + lines_per_page;
         line = hierarchy_.copies().next_tracked(*line + 1)) {
        hierarchy_.write_through(*line, 0, zeros);
    }
    report_zeroing(page);
}

void MemorySystem::unmap(VirtualAddress start, std::uint64_t size) {
    const auto pages = pages_of(start, size);
    kernel_work_ += time_to_walk(pages.size());
    for (std::uint64_t index = pages.size(); index-- > 0;) {
        const std::uint64_t page = pages[static_cast<std::int64_t>(index)];
        if (!space_.mapping(page).exists) {
            continue;
        }
        zero_originals(page);
        if (timed_ || is_disturbed()) {
            const PhysicalLine first = space_.translate(first_line_of(page));
            for (std::uint64_t line = 0; line < lines_per_page; ++line) {
                hierarchy_.write_through(first + line, 0, zeros);
            }
        }
        if (footprint_ != nullptr) {
            footprint_->add({space_.mapping(page).frame, ~std::uint64_t{0}});
        }
        report_zeroing(page);
        space_.unmap(page);
        instruction_tlb_.remove(page);
        data_tlb_.remove(page);
    }
}

void MemorySystem::report_zeroing(std::uint64_t page) {
    const PhysicalLine first = space_.translate(first_line_of(page));
    for (std::uint64_t index = 0; observer_ != nullptr && index < lines_per_page; ++index) {
        observer_->written(first + index, ~ByteMask{0}, true);
    }
}

bool MemorySystem::protect(VirtualAddress start, std::uint64_t size, Permissions permissions) {
    kernel_work_ += time_to_walk(std::min(size, physical_size()) / page_size);
    if (!allows(start, size, 0)) {
        return false;
    }
    for (const std::uint64_t page : pages_of(start, size)) {
        space_.protect(page, permissions);
    }
    return true;
}

std::optional<Permissions> MemorySystem::permissions(VirtualAddress address) const {
    if (!allows(address, 1, 0)) {
        return std::nullopt;
    }
    return space_.mapping(address.value / page_size).permissions;
}

bool MemorySystem::read(VirtualAddress start, std::span<std::byte> bytes) {
    if (!allows(start, bytes.size(), may_read)) {
        return false;
    }
    kernel_work_ += time_to_copy(bytes.size());
    for_each_piece(start, bytes, [&](VirtualLine line, std::size_t offset, auto piece) {
        std::copy_n(&arena_.line(line)[offset], piece.size(), piece.begin());
        const PhysicalLine physical = space_.translate(line);
        record(physical);
        originals_.check(physical, offset, piece);
        if (observer_ != nullptr) {
            observer_->read(
                physical, timed_ ? hierarchy_.copies().data_source(physical).level : Level::memory,
                byte_mask(offset, piece.size()));
        }
    });
    return true;
}

bool MemorySystem::write(VirtualAddress start, std::span<const std::byte> bytes) {
    if (!allows(start, bytes.size(), may_write)) {
        return false;
    }
    kernel_work_ += time_to_copy(bytes.size());
    for_each_piece(start, bytes, [&](VirtualLine line, std::size_t offset, auto piece) {
        Line room;
        begin_write(line, offset, piece);
        write_everywhere(line, offset, with_held_values(line, offset, piece, room));
        end_write(line);
    });
    return true;
}

void MemorySystem::write_everywhere(VirtualLine line, std::size_t offset,
                                    std::span<const std::byte> bytes) {
    const PhysicalLine physical = space_.translate(line);
    std::ranges::copy(bytes, &space_.edit(line)[offset]);
    record(physical);
    if (timed_ || hierarchy_.copies().is_disturbed(physical)) {
        hierarchy_.write_through(physical, offset, bytes);
    }
    if (observer_ != nullptr) {
        observer_->written(physical, byte_mask(offset, bytes.size()), true);
    }
}

} // namespace upset::sim
