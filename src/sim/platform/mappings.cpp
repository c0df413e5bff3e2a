#include "sim/platform/mappings.hpp"

#include <tuple>

namespace upset::sim::os {
namespace {

using Page = std::array<std::byte, page_size>;

/// Calls `access(address, bytes)` for each page's part of a range, while it allows `needed`.
template <class Access>
void for_each_page(UserMemory& memory, std::uint64_t start, std::uint64_t end, Permissions needed,
                   const Access& access) {
    Page scratch;
    while (start < end) {
        const VirtualAddress page(page_floor(start));
        const std::uint64_t count = std::min(end, page.value + page_size) - start;
        const Permissions own = memory.permissions(page).value_or(0);
        const bool lifted =
            (own & needed) == 0 && memory.protect(page, page_size, may_read | may_write);
        access(VirtualAddress(start), std::span(scratch).first(count));
        std::ignore = lifted && memory.protect(page, page_size, own);
        start += count;
    }
}

/// The part of a shared area that shows its file between two offsets.
Area part_showing(const Area& area, std::uint64_t from, std::uint64_t to) {
    const auto address = [&](std::uint64_t offset) {
        return area.start + std::min(offset - std::min(offset, area.offset), area.end - area.start);
    };
    return area.clipped(address(from), address(to));
}

void write_back_area(Call& call, const Area& whole) {
    if (!whole.writes_back || whole.empty()) {
        return;
    }
    FileSystem& files = call.state.files;
    const Area area = part_showing(whole, 0, files.node(whole.file).size);
    for_each_page(
        call.memory, area.start, area.end, may_read,
        [&](VirtualAddress address, std::span<std::byte> bytes) {
            if (call.memory.read(address, bytes) &&
                !files.write(area.file, area.offset + (address.value - area.start), bytes)) {
                call.overflow_output();
            }
        });
}

/// Takes a range out of the address space, or puts `area` in its place.
void replace(State& state, std::uint64_t start, std::uint64_t end, const Area* area) {
    std::vector<NodeId> files;
    for (const Area& old : state.space->overlapping(start, end)) {
        if (old.file != no_node) {
            files.push_back(old.file);
        }
    }
    if (area != nullptr) {
        state.space.edit().add(*area);
    } else {
        state.space.edit().remove(start, end);
    }
    std::ranges::sort(files);
    files.erase(std::ranges::unique(files).begin(), files.end());
    for (const NodeId file : files) {
        state.release(file);
    }
}

} // namespace

bool map_area(Call& call, const Area& area, Permissions permissions) {
    if (call.state.space->is_full()) {
        return false;
    }
    write_back(call, area.start, area.end);
    if (!call.memory.map(VirtualAddress(area.start), area.end - area.start, permissions)) {
        return false;
    }
    replace(call.state, area.start, area.end, &area);
    return true;
}

void unmap_range(Call& call, std::uint64_t start, std::uint64_t end) {
    if (start >= end) {
        return;
    }
    write_back(call, start, end);
    for (const Area& area : call.state.space->overlapping(start, end)) {
        const Area part = area.clipped(start, end);
        call.memory.unmap(VirtualAddress(part.start), part.end - part.start);
    }
    replace(call.state, start, end, nullptr);
}

void fill_from_file(Call& call, std::uint64_t start, std::uint64_t end, NodeId file,
                    std::uint64_t offset) {
    const FileSystem& files = call.state.files;
    call.state.notes.read_backs += files.node(file).written ? 1 : 0;
    for_each_page(call.memory, start, end, may_write,
                  [&](VirtualAddress address, std::span<std::byte> bytes) {
                      const std::size_t count =
                          files.read(file, offset + (address.value - start), bytes);
                      std::ranges::fill(bytes.subspan(count), std::byte{0});
                      std::ignore = call.memory.write(address, bytes);
                  });
}

void copy_pages(Call& call, std::uint64_t from, std::uint64_t to, std::uint64_t size) {
    UserMemory& memory = call.memory;
    for_each_page(memory, from, from + size, may_read,
                  [&](VirtualAddress address, std::span<std::byte> bytes) {
                      std::ignore =
                          memory.read(address, bytes) && memory.write(address + (to - from), bytes);
                  });
    for (std::uint64_t at = 0; at < size; at += page_size) {
        const Permissions own = memory.permissions(VirtualAddress(from + at)).value_or(0);
        if (own != memory.permissions(VirtualAddress(to + at))) {
            std::ignore = memory.protect(VirtualAddress(to + at), page_size, own);
        }
    }
}

void write_back(Call& call, std::uint64_t start, std::uint64_t end) {
    for (const Area& area : call.state.space->areas_if_sharing()) {
        write_back_area(call, area.clipped(start, end));
    }
}

void write_back_file(Call& call, NodeId file, std::uint64_t from, std::uint64_t to) {
    for (const Area& area : call.state.space->areas_if_sharing()) {
        if (area.file == file) {
            write_back_area(call, part_showing(area, from, to));
        }
    }
}

void refresh_mappings(Call& call, NodeId file, std::uint64_t from, std::uint64_t to) {
    for (const Area& area : call.state.space->areas_if_sharing()) {
        if (area.file == file) {
            const Area part = part_showing(area, from, to);
            fill_from_file(call, part.start, part.end, file, part.offset);
        }
    }
}

} // namespace upset::sim::os
