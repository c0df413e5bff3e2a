// Keeps the original of each line that a fault has reached in step with what the program writes.
#include "sim/memory/line_pieces.hpp"
#include "sim/memory/memory_system.hpp"

namespace upset::sim {

void MemorySystem::keep_originals(std::function<void()> on_misread) {
    originals_.restart(std::move(on_misread));
}

bool MemorySystem::is_suspect(VirtualAddress start, unsigned size) const {
    const auto is_line_suspect = [this](VirtualLine line) {
        if (line.value >= Arena::lines || !space_.mapping(page_of(line)).exists) {
            return false;
        }
        const PhysicalLine physical = space_.translate(line);
        const Copies& copies = hierarchy_.copies();
        return (copies.is_disturbed(physical) && copies.is_tracked(physical)) ||
               originals_.find(physical) != nullptr;
    };
    const VirtualLine last = line_of(start + (size - 1));
    return is_line_suspect(last) || (line_of(start) != last && is_line_suspect(line_of(start)));
}

bool MemorySystem::is_original(VirtualAddress start, unsigned size, std::uint64_t value) const {
    bool is_same = true;
    const auto bytes = std::as_bytes(std::span(&value, 1)).first(size);
    for_each_piece(start, bytes, [&](VirtualLine line, std::size_t offset, auto piece) {
        const Line* original = originals_.find(space_.translate(line));
        const Line& expected = original != nullptr ? *original : arena_.line(line);
        is_same = is_same && std::equal(piece.begin(), piece.end(), &expected[offset]);
    });
    return is_same;
}

void MemorySystem::begin_write(VirtualLine line, std::size_t offset,
                               std::span<const std::byte> bytes) {
    if (originals_.are_kept()) {
        originals_.keep(space_.translate(line), arena_.line(line));
        originals_.write(space_.translate(line), offset, bytes);
    }
}

void MemorySystem::end_write(VirtualLine line) {
    if (originals_.empty()) {
        return;
    }
    const PhysicalLine physical = space_.translate(line);
    if (originals_.differs(physical, arena_.line(line))) {
        arena_.revoke(line);
    } else if (!hierarchy_.copies().is_tracked(physical)) {
        originals_.drop(physical);
    }
}

void MemorySystem::zero_originals(std::uint64_t page) {
    const PhysicalLine first = space_.translate(first_line_of(page));
    for (std::uint64_t index = 0; !originals_.empty() && index < lines_per_page; ++index) {
        originals_.drop(first + index);
        if (hierarchy_.copies().is_tracked(first + index)) {
            originals_.keep(first + index, {});
        }
    }
}

} // namespace upset::sim
