// The processor's accesses that have no grant, and the rules for giving one.
#include "sim/memory/line_pieces.hpp"
#include "sim/memory/memory_system.hpp"

namespace upset::sim {
namespace {

Permissions permission_for(Access access) {
    switch (access) {
    case Access::load: return may_read;
    case Access::store: return may_write;
    default: return may_execute;
    }
}

} // namespace

/// The watched bytes that an access could reach now. A hit leaves the copies below it alone.
ByteMask MemorySystem::watched_by(Access access, PhysicalLine line) const {
    const Level l1 = access == Access::fetch ? Level::l1i : Level::l1d;
    ByteMask bytes = observer_->watched(line, l1);
    if (access == Access::store) {
        bytes |= observer_->watched(line, Level::l1i);
    }
    if (!timed_ || hierarchy_.tags(l1).find(line) == no_slot) {
        for (const Level level : {Level::l1d, Level::l2, Level::memory}) {
            bytes |= observer_->watched(line, level);
        }
    }
    return bytes;
}

/// Does all but move the bytes, for an access within one line that no fault or observer has a part
/// in. Fails, changing nothing, for any other.
inline bool MemorySystem::access_ordinary(Access access, VirtualAddress start, unsigned size) {
    const VirtualLine line = line_of(start);
    const std::size_t offset = start.value % line_size;
    if (line.value >= Arena::lines || offset + size > line_size ||
        (space_.mapping(page_of(line)).permissions & permission_for(access)) == 0 ||
        !passes_guard(start, size, permission_for(access))) {
        return false;
    }
    const PhysicalLine physical = space_.translate(line);
    if (hierarchy_.copies().is_disturbed(physical) || (access == Access::store && holds_values()) ||
        originals_.find(physical) != nullptr ||
        (observer_ != nullptr && (watched_by(access, physical) & byte_mask(offset, size)) != 0)) {
        return false;
    }
    access_undisturbed(access, line, physical);
    return true;
}

bool MemorySystem::fetch_translated(VirtualAddress start, unsigned size) {
    return access_ordinary(Access::fetch, start, size);
}

bool MemorySystem::read_slowly(Access access, VirtualAddress start, unsigned size,
                               std::uint64_t& value) {
    if (access_ordinary(access, start, size)) {
        value = read_small(arena_.host(start), size);
        return true;
    }
    if (!allows(start, size, permission_for(access)) ||
        !passes_guard(start, size, permission_for(access))) {
        return false;
    }
    value = 0;
    const auto bytes = std::as_writable_bytes(std::span(&value, 1)).first(size);
    for_each_piece(start, bytes, [&](VirtualLine line, std::size_t offset, auto piece) {
        const PhysicalLine physical = space_.translate(line);
        if (hierarchy_.copies().is_disturbed(physical)) {
            begin_access(access, line, physical);
            grant_line(access, line, physical, hierarchy_.read(access, physical, offset, piece));
            originals_.check(physical, offset, piece);
            return;
        }
        access_undisturbed(access, line, physical);
        std::copy_n(&arena_.line(line)[offset], piece.size(), piece.begin());
        originals_.check(physical, offset, piece);
        if (observer_ != nullptr) {
            const Level l1 = access == Access::fetch ? Level::l1i : Level::l1d;
            observer_->read(physical, timed_ ? l1 : Level::memory, byte_mask(offset, piece.size()));
        }
    });
    return true;
}

bool MemorySystem::write_slowly(VirtualAddress start, unsigned size, std::uint64_t value) {
    if (access_ordinary(Access::store, start, size)) {
        write_small(arena_.host(start), size, value);
        return true;
    }
    if (!allows(start, size, may_write) || !passes_guard(start, size, may_write)) {
        return false;
    }
    const auto bytes = std::as_bytes(std::span(&value, 1)).first(size);
    for_each_piece(start, bytes, [&](VirtualLine line, std::size_t offset, auto piece) {
        Line room;
        begin_write(line, offset, piece);
        piece = with_held_values(line, offset, piece, room);
        const PhysicalLine physical = space_.translate(line);
        if (hierarchy_.copies().is_disturbed(physical)) {
            begin_access(Access::store, line, physical);
            const Grant grant = hierarchy_.write(physical, offset, piece);
            end_write(line);
            grant_line(Access::load, line, physical, grant);
            if (!hierarchy_.copies().is_tracked(physical)) {
                space_.edit(line);
                grant_line(Access::store, line, physical, grant);
            }
            return;
        }
        access_undisturbed(Access::store, line, physical);
        std::ranges::copy(piece, &arena_.line(line)[offset]);
        end_write(line);
        if (observer_ != nullptr) {
            observer_->written(physical, byte_mask(offset, piece.size()), !timed_);
        }
    });
    return true;
}

std::span<const std::byte> MemorySystem::with_held_values(VirtualLine line, std::size_t offset,
                                                          std::span<const std::byte> bytes,
                                                          Line& room) const {
    if (held_values_.empty()) {
        return bytes;
    }
    std::ranges::copy(bytes, room.begin());
    const VirtualAddress start = start_of(line) + offset;
    for (auto held = held_values_.lower_bound(start);
         held != held_values_.end() && held->first < start + bytes.size(); ++held) {
        std::byte& value = room[held->first - start];
        value = static_cast<std::byte>(held->second.apply(std::to_integer<unsigned>(value)));
    }
    return std::span(room).first(bytes.size());
}

/// For an access that goes through the caches: its line becomes the one that its set used last.
inline void MemorySystem::begin_access(Access access, VirtualLine line, PhysicalLine physical) {
    record(physical);
    if (!has_caches_) {
        return;
    }
    if (timed_) {
        look_up_translation(access, page_of(line));
    }
    if (access == Access::fetch) {
        VirtualLine& last = last_fetched_[hierarchy_.tags(Level::l1i).set_of(physical)];
        arena_.revoke(Access::fetch, std::exchange(last, line));
    } else {
        VirtualLine& last = last_accessed_[hierarchy_.tags(Level::l1d).set_of(physical)];
        arena_.revoke(Access::load, last);
        arena_.revoke(Access::store, std::exchange(last, line));
    }
}

void MemorySystem::access_undisturbed(Access access, VirtualLine line, PhysicalLine physical) {
    if (access == Access::store) {
        space_.edit(line);
    }
    if (!timed_) {
        record(physical);
        if (footprint_ != nullptr || observer_ != nullptr) {
            grant_line(access, line, physical, Grant::direct);
        } else if (arena_.granted(access, line) == Grant::none &&
                   may_grant(access, line, physical)) {
            grant_around(access, line);
        }
        return;
    }
    begin_access(access, line, physical);
    const Slot slot = hierarchy_.access(access, physical, arena_.line(line));
    if (access == Access::fetch) {
        // The L1I may have gained a watched copy, which a store would change.
        if (observer_ != nullptr && observer_->watched(physical, Level::l1i) != 0) {
            arena_.revoke(Access::store, line);
        }
        grant_line(access, line, physical, Grant::direct);
        return;
    }
    grant_line(Access::load, line, physical, Grant::direct);
    if (hierarchy_.tags(Level::l1d).holds_dirty(slot) && space_.is_being_edited(page_of(line))) {
        grant_line(Access::store, line, physical, Grant::direct);
    }
}

inline void MemorySystem::look_up_translation(Access access, std::uint64_t page) {
    const bool is_fetch = access == Access::fetch;
    Tlb& tlb = is_fetch ? instruction_tlb_ : data_tlb_;
    if (tlb.holds(page)) {
        return;
    }
    ++(is_fetch ? tlb_counters_.instruction_misses : tlb_counters_.data_misses);
    if (const auto evicted = tlb.insert(page)) {
        arena_.revoke_page(is_fetch ? Access::fetch : Access::load, *evicted);
        if (!is_fetch) {
            arena_.revoke_page(Access::store, *evicted);
        }
    }
}

inline bool MemorySystem::may_grant(Access access, VirtualLine line, PhysicalLine physical) const {
    if ((observer_ != nullptr && watched_by(access, physical) != 0) ||
        !passes_guard(start_of(line), line_size, permission_for(access))) {
        return false;
    }
    if (const Line* original = originals_.find(physical)) {
        return access != Access::store &&
               *original == (access == Access::load ? arena_.line(line) : *peek_code(line));
    }
    if (access != Access::store) {
        return true;
    }
    if (!held_values_.empty()) {
        const auto held = held_values_.lower_bound(start_of(line));
        if (held != held_values_.end() && line_of(held->first) == line) {
            return false;
        }
    }
    return !arena_.is_code(line);
}

inline void MemorySystem::grant_line(Access access, VirtualLine line, PhysicalLine physical,
                                     Grant grant) {
    if ((space_.mapping(page_of(line)).permissions & permission_for(access)) != 0 &&
        may_grant(access, line, physical)) {
        arena_.grant(access, line, grant);
    }
}

/// Without the timing model, one access speaks for its whole page.
void MemorySystem::grant_around(Access access, VirtualLine line) {
    const std::uint64_t page = page_of(line);
    if (!has_suspect_lines() && held_values_.empty() &&
        passes_guard(start_of(first_line_of(page)), page_size, permission_for(access)) &&
        (access != Access::store || !arena_.has_code(page))) {
        arena_.grant_page(access, page);
        return;
    }
    const PhysicalLine first = space_.translate(first_line_of(page));
    for (std::uint64_t index = 0; index < lines_per_page; ++index) {
        if (!hierarchy_.copies().is_disturbed(first + index) &&
            may_grant(access, first_line_of(page) + index, first + index)) {
            arena_.grant(access, first_line_of(page) + index);
        }
    }
}

const Line* MemorySystem::peek_code(VirtualLine line) const {
    if (line.value >= Arena::lines || !allows(start_of(line), 1, may_execute)) {
        return nullptr;
    }
    const PhysicalLine physical = space_.translate(line);
    const Copies& copies = hierarchy_.copies();
    return copies.is_tracked(physical) ? &copies.contents(copies.instruction_source(physical))
                                       : &arena_.line(line);
}

} // namespace upset::sim
