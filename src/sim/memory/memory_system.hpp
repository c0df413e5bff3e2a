// Memory as the processor, the kernel and a fault injector see it.
#pragma once

#include "sim/memory/footprint.hpp"
#include "sim/memory/guard.hpp"
#include "sim/memory/hierarchy.hpp"
#include "sim/memory/tlb.hpp"

#include <cstring>

namespace upset::sim {

struct TlbCounters {
    std::uint64_t instruction_misses = 0;
    std::uint64_t data_misses = 0;
};

class MemorySystem final : public BusMemory {
public:
    struct Image {
        AddressSpace::Image space;
        Hierarchy::Image hierarchy;
        Tlb instruction_tlb;
        Tlb data_tlb;
        TlbCounters tlb_counters;
        std::map<VirtualAddress, Forcing> held_values;
        bool timed = false;
        Guard guard;
    };

    explicit MemorySystem(const MemoryConfig& config);

    /// The processor's accesses, of 1, 2, 4 or 8 bytes. One that is not allowed changes nothing.
    template <Access Kind>
    [[nodiscard]] bool load(VirtualAddress address, unsigned size, std::uint64_t& value) {
        if (is_granted(Kind, address, size)) {
            value = read_small(arena_.host(address), size);
            return true;
        }
        return read_slowly(Kind, address, size, value);
    }
    [[nodiscard]] bool store(VirtualAddress address, unsigned size, std::uint64_t value) {
        if (!is_granted(Access::store, address, size)) {
            return write_slowly(address, size, value);
        }
        write_small(arena_.host(address), size, value);
        return true;
    }

    /// Fetches some bytes of a line for code that is already translated. Fails, changing nothing,
    /// if the fetch might trap, give other bytes or concern the observer.
    [[nodiscard]] bool fetch_translated(VirtualAddress start, unsigned size);

    /// The line that fetches would read, if they need nothing else; or null.
    [[nodiscard]] const Line* granted_code(VirtualLine line) const {
        const Grant grant =
            line.value < Arena::lines ? arena_.granted(Access::fetch, line) : Grant::none;
        if (grant == Grant::direct) {
            return &arena_.line(line);
        }
        return grant == Grant::none ? nullptr : peek_code(line);
    }
    [[nodiscard]] bool may_load(VirtualAddress address, unsigned size) const {
        return is_granted(Access::load, address, size) ||
               (allows(address, size, may_read) && passes_guard(address, size, may_read));
    }

    /// What a fetch would give now, or null. It has no effect on the machine.
    [[nodiscard]] const Line* peek_code(VirtualLine line) const;

    [[nodiscard]] bool map(VirtualAddress start, std::uint64_t size,
                           Permissions permissions) override;
    void unmap(VirtualAddress start, std::uint64_t size) override;
    [[nodiscard]] bool protect(VirtualAddress start, std::uint64_t size,
                               Permissions permissions) override;
    [[nodiscard]] std::optional<Permissions> permissions(VirtualAddress address) const override;
    [[nodiscard]] std::uint64_t physical_size() const override { return space_.physical_size(); }
    [[nodiscard]] bool read(VirtualAddress start, std::span<std::byte> bytes) override;
    [[nodiscard]] bool write(VirtualAddress start, std::span<const std::byte> bytes) override;

    void map_flat(VirtualAddress start, std::uint64_t size) override;
    void set_guard(Guard guard) override;
    [[nodiscard]] const Guard& guard() const override { return guard_; }

    /// Changes a cell once, or whatever is written to it from now on.
    void strike(Cell cell, Forcing forcing);
    void hold(Cell cell, Forcing forcing);
    /// The same for the byte that the program sees at an address, wherever its copies are.
    /// Striking fails if nothing is mapped there.
    bool strike(VirtualAddress address, Forcing forcing);
    void hold(VirtualAddress address, Forcing forcing);

    /// Gives up the timing model. From here on only the disturbed columns of the caches are
    /// modelled, which is all that values can depend on as long as no further cell is hit.
    void stop_timing();
    [[nodiscard]] bool is_timed() const { return timed_; }
    /// Whether grants are for single lines and often revoked. An engine must then check for one
    /// before each access, and before it runs the instructions of a line.
    [[nodiscard]] bool cares_about_lines() const {
        return timed_ || observer_ != nullptr || footprint_ != nullptr || is_disturbed() ||
               holds_values() || !originals_.empty() || (guarded_ & may_execute) != 0;
    }
    [[nodiscard]] bool is_disturbed() const { return hierarchy_.copies().is_disturbed(); }
    [[nodiscard]] std::uint64_t stall_cycles() const;

    /// Until the next restore, or a call without `on_misread`; see Originals.
    void keep_originals(std::function<void()> on_misread);
    /// Whether any line can give other bytes than without faults, or than it gave last time.
    [[nodiscard]] bool has_suspect_lines() const { return is_disturbed() || !originals_.empty(); }
    [[nodiscard]] bool is_suspect(VirtualAddress start, unsigned size) const;
    /// Whether an allowed read would have given `value` without faults.
    [[nodiscard]] bool is_original(VirtualAddress start, unsigned size, std::uint64_t value) const;

    /// Grows by the guest time that the kernel's use of this memory takes.
    [[nodiscard]] std::uint64_t kernel_work() const { return kernel_work_; }

    void set_observer(MemoryObserver* observer);
    [[nodiscard]] bool has_observer() const { return observer_ != nullptr; }
    void revoke(PhysicalLine line);
    /// From now on each line that is accessed or unmapped is added to `footprint`.
    void record(Footprint* footprint);

    /// Visits each page's lines that differ from the image's, for as long as `visit` returns
    /// true. Returns false if it did not get to the end, or the pages are mapped differently.
    bool for_each_difference(const Image& image, const AddressSpace::DifferenceVisitor& visit) {
        return space_.for_each_difference(image.space, visit);
    }
    /// Whether the same accesses would give the same values as from the image, now and later.
    [[nodiscard]] bool equals(const Image& image);
    [[nodiscard]] bool holds_values() const { return !held_values_.empty(); }
    /// Sets what the program sees, whatever the permissions. The line must be mapped.
    void write_everywhere(VirtualLine line, std::size_t offset, std::span<const std::byte> bytes);

    [[nodiscard]] Arena& arena() { return arena_; }
    [[nodiscard]] const AddressSpace& space() const { return space_; }
    [[nodiscard]] const Hierarchy& hierarchy() const { return hierarchy_; }
    [[nodiscard]] const TlbCounters& tlb_counters() const { return tlb_counters_; }

    Image snapshot();
    void restore(const Image& image);

private:
    template <class Word>
    static Word read_word(const std::byte* from) {
        Word word = 0;
        std::memcpy(&word, from, sizeof word);
        return word;
    }
    static std::uint64_t read_small(const std::byte* from, unsigned size) {
        switch (size) {
        case 1: return read_word<std::uint8_t>(from);
        case 2: return read_word<std::uint16_t>(from);
        case 4: return read_word<std::uint32_t>(from);
        default: return read_word<std::uint64_t>(from);
        }
    }
    static void write_small(std::byte* to, unsigned size, std::uint64_t value) {
        switch (size) {
        case 1: std::memcpy(to, &value, 1); break;
        case 2: std::memcpy(to, &value, 2); break;
        case 4: std::memcpy(to, &value, 4); break;
        default: std::memcpy(to, &value, 8); break;
        }
    }
    [[nodiscard]] bool is_granted(Access access, VirtualAddress address, unsigned size) const {
        return (address.value & (~(address_space_size - 1) | (size - 1))) == 0 &&
               arena_.granted(access, line_of(address)) == Grant::direct;
    }

    [[nodiscard]] bool allows(VirtualAddress start, std::uint64_t size, Permissions needed) const;
    [[nodiscard]] bool passes_guard(VirtualAddress start, std::uint64_t size,
                                    Permissions needed) const {
        return (guarded_ & needed) == 0 || guard_.allows(start.value, size, needed);
    }
    [[nodiscard]] ByteMask watched_by(Access access, PhysicalLine line) const;
    bool access_ordinary(Access access, VirtualAddress start, unsigned size);
    bool read_slowly(Access access, VirtualAddress start, unsigned size, std::uint64_t& value);
    bool write_slowly(VirtualAddress start, unsigned size, std::uint64_t value);
    std::span<const std::byte> with_held_values(VirtualLine line, std::size_t offset,
                                                std::span<const std::byte> bytes, Line& room) const;

    void begin_access(Access access, VirtualLine line, PhysicalLine physical);
    void access_undisturbed(Access access, VirtualLine line, PhysicalLine physical);
    void look_up_translation(Access access, std::uint64_t page);
    [[nodiscard]] bool may_grant(Access access, VirtualLine line, PhysicalLine physical) const;
    void grant_line(Access access, VirtualLine line, PhysicalLine physical, Grant grant);
    void grant_around(Access access, VirtualLine line);
    void record(PhysicalLine line) {
        if (footprint_ != nullptr) {
            footprint_->add(FrameLines::of(line));
        }
    }
    void begin_write(VirtualLine line, std::size_t offset, std::span<const std::byte> bytes);
    void end_write(VirtualLine line);
    void zero_originals(std::uint64_t page);
    void report_zeroing(std::uint64_t page);
    void zero_tracked_lines(std::uint64_t page);

    MemoryConfig config_;
    bool has_caches_;
    bool timed_;
    Arena arena_;
    AddressSpace space_;
    Originals originals_;
    Hierarchy hierarchy_;
    Tlb instruction_tlb_;
    Tlb data_tlb_;
    TlbCounters tlb_counters_;
    std::map<VirtualAddress, Forcing> held_values_;
    /// For each set of an L1, the one line that may have grants: the one used last.
    std::vector<VirtualLine> last_fetched_;
    std::vector<VirtualLine> last_accessed_;
    Guard guard_;
    Permissions guarded_ = 0; ///< what the guard may refuse
    std::uint64_t kernel_work_ = 0;
    Footprint* footprint_ = nullptr;
    MemoryObserver* observer_ = nullptr;
};

} // namespace upset::sim
