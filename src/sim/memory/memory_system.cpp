// The memory system's state as a whole, and faults in it.
#include "sim/memory/memory_system.hpp"

namespace upset::sim {

MemorySystem::MemorySystem(const MemoryConfig& config)
    : config_(config), has_caches_(config.has_caches), timed_(config.has_caches),
      space_(arena_, config.size), hierarchy_(arena_, space_, originals_, config),
      instruction_tlb_(config.tlb_entries), data_tlb_(config.tlb_entries),
      last_fetched_(hierarchy_.tags(Level::l1i).shape().sets),
      last_accessed_(hierarchy_.tags(Level::l1d).shape().sets) {}

void MemorySystem::strike(Cell cell, Forcing forcing) {
    hierarchy_.strike(cell, forcing);
    if (cell.byte == Cell::tag || !timed_) {
        arena_.revoke_all();
    }
}

void MemorySystem::hold(Cell cell, Forcing forcing) {
    hierarchy_.hold(cell, forcing);
}

bool MemorySystem::strike(VirtualAddress address, Forcing forcing) {
    if (!permissions(address)) {
        return false;
    }
    const auto value =
        static_cast<std::byte>(forcing.apply(std::to_integer<unsigned>(*arena_.host(address))));
    const VirtualLine line = line_of(address);
    originals_.keep(space_.translate(line), arena_.line(line));
    write_everywhere(line, address.value % line_size, {&value, 1});
    end_write(line);
    return true;
}

void MemorySystem::hold(VirtualAddress address, Forcing forcing) {
    if (forcing.is_none()) {
        held_values_.erase(address);
    } else if (address.value < address_space_size) {
        held_values_[address] = forcing;
        arena_.revoke(line_of(address));
    }
}

void MemorySystem::set_guard(Guard guard) {
    guarded_ = guard.restrictions(physical_size());
    if (guarded_ != 0 && guard != guard_) {
        arena_.revoke_all();
    }
    guard_ = std::move(guard);
}

void MemorySystem::stop_timing() {
    timed_ = false;
}

std::uint64_t MemorySystem::stall_cycles() const {
    const auto& misses = hierarchy_.counters().misses;
    const auto& caches = config_.caches;
    return (misses[Level::l1i] * (caches[Level::l1i].latency + caches[Level::l2].latency)) +
           (misses[Level::l1d] * (caches[Level::l1d].latency + caches[Level::l2].latency)) +
           (misses[Level::l2] * config_.latency) +
           ((tlb_counters_.instruction_misses + tlb_counters_.data_misses) * config_.tlb_latency);
}

void MemorySystem::set_observer(MemoryObserver* observer) {
    observer_ = observer;
    hierarchy_.set_observer(observer);
    arena_.revoke_all();
}

void MemorySystem::record(Footprint* footprint) {
    footprint_ = footprint;
    arena_.revoke_all();
}

bool MemorySystem::equals(const Image& image) {
    return for_each_difference(image, [](std::uint64_t, std::uint64_t) { return false; }) &&
           held_values_ == image.held_values && hierarchy_.acts_like(image.hierarchy);
}

void MemorySystem::revoke(PhysicalLine line) {
    if (const auto owner = space_.owner(line)) {
        arena_.revoke(*owner);
    }
}

MemorySystem::Image MemorySystem::snapshot() {
    return {space_.snapshot(), hierarchy_.snapshot(), instruction_tlb_, data_tlb_,
            tlb_counters_,     held_values_,          timed_,           guard_};
}

void MemorySystem::restore(const Image& image) {
    const bool grants_depend_on_pages_alone = !timed_ && !image.timed && !is_disturbed() &&
                                              !image.hierarchy.copies.is_disturbed() &&
                                              image.held_values.empty();
    if (!grants_depend_on_pages_alone) {
        arena_.revoke_all();
    }
    originals_.restart({});
    space_.restore(image.space);
    hierarchy_.restore(image.hierarchy);
    instruction_tlb_ = image.instruction_tlb;
    data_tlb_ = image.data_tlb;
    tlb_counters_ = image.tlb_counters;
    held_values_ = image.held_values;
    timed_ = image.timed;
    if (guard_ != image.guard) {
        set_guard(image.guard);
    }
}

} // namespace upset::sim
