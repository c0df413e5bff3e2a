// System calls that shape the address space.
#include "sim/platform/mappings.hpp"

#include <tuple>

namespace upset::sim::os {
namespace {

constexpr Permissions read_write = may_read | may_write;

namespace map_flag {
constexpr std::uint32_t type = 0xf;
constexpr std::uint32_t private_copy = 2;
constexpr std::uint32_t shared_and_validated = 3;
constexpr std::uint32_t fixed = 0x10;
constexpr std::uint32_t anonymous = 0x20;
constexpr std::uint32_t fixed_if_free = 0x10'0000;
} // namespace map_flag

/// RISC-V has no pages that can be written but not read.
Permissions permissions_for(std::uint64_t protection) {
    const auto bits = static_cast<Permissions>(protection & (read_write | may_execute));
    return (bits & may_write) != 0 ? bits | may_read : bits;
}

/// Rounds up to whole pages. A size that cannot fit stays one that cannot.
std::uint64_t size_argument(const Call& call, unsigned index) {
    return page_ceiling(std::min(call.argument(index), 2 * address_space_size));
}

Result brk(Call& call) {
    const std::uint64_t wanted = call.argument(0);
    const std::uint64_t current = call.state.space->heap_end;
    if (wanted < call.state.space->heap_start || wanted > mappings_top) {
        return static_cast<Result>(current);
    }
    const std::uint64_t old_end = page_ceiling(current);
    const std::uint64_t new_end = page_ceiling(wanted);
    if (new_end > old_end && (!call.state.space->is_free(old_end, new_end - old_end + page_size) ||
                              !map_area(call, {old_end, new_end}, read_write))) {
        return static_cast<Result>(current);
    }
    unmap_range(call, new_end, old_end);
    call.state.space.edit().heap_end = wanted;
    return static_cast<Result>(wanted);
}

Result choose_address(const Call& call, std::uint64_t size) {
    const AddressSpace& space = *call.state.space;
    const std::uint64_t hint = call.argument(0);
    if ((call.word(3) & (map_flag::fixed | map_flag::fixed_if_free)) == 0) {
        const auto found =
            space.is_free(page_floor(hint), size) ? page_floor(hint) : space.find_free(size);
        return found ? static_cast<Result>(*found) : -ENOMEM;
    }
    if (hint % page_size != 0 || !in_address_space(hint, size)) {
        return hint % page_size != 0 ? -EINVAL : -ENOMEM;
    }
    if (hint < lowest_address) {
        return -EPERM;
    }
    return (call.word(3) & map_flag::fixed_if_free) != 0 && !space.is_free(hint, size)
               ? -EEXIST
               : static_cast<Result>(hint);
}

/// Two copies in memory would not see each other's stores.
bool aliases_shared_area(const AddressSpace& space, const Area& area) {
    return std::ranges::any_of(space.areas_if_sharing(), [&](const Area& other) {
        return other.file == area.file && (other.writes_back || area.writes_back) &&
               (other.start < area.start || other.end > area.end) &&
               other.offset < area.offset + (area.end - area.start) &&
               area.offset < other.offset + (other.end - other.start);
    });
}

Result map_file(Call& call, Area area, Permissions permissions, bool shared) {
    const FileSystem& files = call.state.files;
    const OpenFile& file = *call.file(4);
    const NodeId id = file.node;
    const std::uint64_t offset = call.argument(5);
    const std::uint64_t size = area.end - area.start;
    if (!file.readable() || (shared && (permissions & may_write) != 0 && !file.writable())) {
        return -EACCES;
    }
    if (files.node(id).kind != Node::Kind::file || !files.load(id)) {
        return -ENODEV;
    }
    if (call.offset(5) < 0) {
        return -EOVERFLOW;
    }
    area.backing = Area::Backing::copy;
    if (shared) {
        area = {area.start, area.end, Area::Backing::shared_file, file.writable(), id, offset};
        if (aliases_shared_area(*call.state.space, area)) {
            return call.lacks("two shared mappings of the same bytes", ENOMEM);
        }
    }
    write_back_file(call, id, offset, offset + size);
    if (!map_area(call, area, read_write)) {
        return -ENOMEM;
    }
    const std::uint64_t present = files.node(id).size - std::min(offset, files.node(id).size);
    fill_from_file(call, area.start, area.start + std::min(size, present), id, offset);
    std::ignore = call.memory.protect(VirtualAddress(area.start), size, permissions);
    return static_cast<Result>(area.start);
}

Result mmap(Call& call) {
    const std::uint64_t size = size_argument(call, 1);
    const std::uint32_t type = call.word(3) & map_flag::type;
    const bool anonymous = (call.word(3) & map_flag::anonymous) != 0;
    if (!anonymous && call.file(4) == nullptr) {
        return -EBADF;
    }
    if (size == 0 || call.argument(5) % page_size != 0 || type == 0 ||
        type > map_flag::shared_and_validated) {
        return -EINVAL;
    }
    const Result address = choose_address(call, size);
    if (address < 0) {
        return address;
    }
    const auto start = static_cast<std::uint64_t>(address);
    const Permissions permissions = permissions_for(call.argument(2));
    if (anonymous || call.state.files.node(call.file(4)->node).kind == Node::Kind::zero_device) {
        return map_area(call, {start, start + size}, permissions) ? address : -ENOMEM;
    }
    return map_file(call, {start, start + size}, permissions, type != map_flag::private_copy);
}

Result munmap(Call& call) {
    const std::uint64_t start = call.argument(0);
    const std::uint64_t size = size_argument(call, 1);
    if (start % page_size != 0 || size == 0 || !in_address_space(start, size)) {
        return -EINVAL;
    }
    unmap_range(call, start, start + size);
    return 0;
}

/// 0 if the first two arguments are a range that is all mapped, or else the error.
Result check_range(const Call& call) {
    if (call.argument(0) % page_size != 0) {
        return -EINVAL;
    }
    return call.argument(1) == 0 ||
                   call.state.space->is_mapped(call.argument(0), size_argument(call, 1))
               ? 0
               : -ENOMEM;
}

std::span<const Area> areas_in_range(const Call& call) {
    return call.state.space->overlapping(call.argument(0),
                                         call.argument(0) + size_argument(call, 1));
}

Result mprotect(Call& call) {
    constexpr std::uint64_t grows_down = 0x100'0000;
    if ((call.argument(2) & ~(0xf | grows_down)) != 0) {
        return -EINVAL;
    }
    if (const Result error = check_range(call); error != 0 || call.argument(1) == 0) {
        return error;
    }
    const Permissions permissions = permissions_for(call.argument(2));
    if ((permissions & may_write) != 0 &&
        std::ranges::any_of(areas_in_range(call), [](const Area& area) {
            return area.file != no_node && !area.writes_back;
        })) {
        return -EACCES;
    }
    const std::uint64_t start = (call.argument(2) & grows_down) != 0
                                    ? areas_in_range(call).front().start
                                    : call.argument(0);
    const std::uint64_t end = call.argument(0) + size_argument(call, 1);
    return call.memory.protect(VirtualAddress(start), end - start, permissions) ? 0 : -ENOMEM;
}

Result msync(Call& call) {
    const Result error = check_range(call);
    if (error == 0) {
        write_back(call, call.argument(0), call.argument(0) + size_argument(call, 1));
    }
    return error;
}

Result madvise(Call& call) {
    constexpr std::uint32_t discard = 4;
    if (const Result error = check_range(call); error != 0 || call.word(2) != discard) {
        return error;
    }
    for (const Area& whole : areas_in_range(call)) {
        const Area area =
            whole.clipped(call.argument(0), call.argument(0) + size_argument(call, 1));
        for (VirtualAddress page(area.start);
             area.backing == Area::Backing::zeros && page.value < area.end;
             page = page + page_size) {
            std::ignore =
                call.memory.map(page, page_size, call.memory.permissions(page).value_or(0));
        }
    }
    return 0;
}

/// Adds what follows the old part of a remapped area.
void fill_extension(Call& call, const Area& area, std::uint64_t old_size) {
    if (area.file != no_node) {
        fill_from_file(call, area.start + old_size, area.end, area.file, area.offset + old_size);
    }
}

Result move_area(Call& call, const Area& old, std::uint64_t target, std::uint64_t size,
                 Permissions permissions) {
    const std::uint64_t kept = std::min(size, old.end - old.start);
    Area moved = old;
    moved.start = target;
    moved.end = target + size;
    if (!map_area(call, moved, read_write)) {
        return -ENOMEM;
    }
    copy_pages(call, old.start, target, kept);
    fill_extension(call, moved, kept);
    std::ignore =
        size > kept && call.memory.protect(VirtualAddress(target + kept), size - kept, permissions);
    unmap_range(call, old.start, old.end);
    return static_cast<Result>(target);
}

Result mremap(Call& call) {
    constexpr std::uint64_t may_move = 1;
    constexpr std::uint64_t must_move = 3;
    const std::uint64_t start = call.argument(0);
    const std::uint64_t old_size = size_argument(call, 1);
    const std::uint64_t size = size_argument(call, 2);
    const std::uint64_t flags = call.argument(3);
    if (start % page_size != 0 || old_size == 0 || size == 0 ||
        (flags > may_move && flags != must_move)) {
        return -EINVAL;
    }
    if (check_range(call) != 0 || areas_in_range(call).size() != 1) {
        return -EFAULT;
    }
    Area area = areas_in_range(call).front().clipped(start, start + old_size);
    const Permissions permissions =
        call.memory.permissions(VirtualAddress(area.end - page_size)).value_or(0);
    if (size > old_size && area.backing == Area::Backing::copy) {
        return call.lacks("growing a private mapping of a file", ENOMEM);
    }
    if (flags == must_move) {
        const std::uint64_t target = call.argument(4);
        const bool valid = target % page_size == 0 && target >= lowest_address &&
                           in_address_space(target, size) &&
                           (target >= area.end || target + size <= start);
        return valid ? move_area(call, area, target, size, permissions) : -EINVAL;
    }
    if (size <= old_size) {
        unmap_range(call, start + size, area.end);
        return static_cast<Result>(start);
    }
    if (call.state.space->is_free(area.end, size - old_size)) {
        area.end = start + size;
        if (!map_area(call, area.clipped(start + old_size, area.end), permissions)) {
            return -ENOMEM;
        }
        fill_extension(call, area, old_size);
        return static_cast<Result>(start);
    }
    const auto target = flags == may_move ? call.state.space->find_free(size) : std::nullopt;
    return target ? move_area(call, area, *target, size, permissions) : -ENOMEM;
}

/// Fetch is always coherent with stores.
Result riscv_flush_icache(Call& call) {
    return call.argument(2) > 1 ? -EINVAL : 0;
}

} // namespace

SystemCalls calls_memory() {
    return {
        {214, brk},       {215, munmap},
        {216, mremap},    {222, mmap},
        {226, mprotect},  {227, msync},
        {228, always<0>}, // mlock
        {229, always<0>}, // munlock
        {230, always<0>}, // mlockall
        {231, always<0>}, // munlockall
        {233, madvise},   {259, riscv_flush_icache},
    };
}

} // namespace upset::sim::os
