// Says what of the program's a register or a byte holds on a machine, and where an instruction is.
#pragma once

#include "backend/embedded/subject.hpp"
#include "campaign/catalog.hpp"

namespace upset::embedded {

/// Thread-safe. The machine must stand between two instructions of the golden run, before the fault
/// strikes; it is only read. No answer depends on the order of the questions.
class Attribution {
public:
    /// `ended` has made the golden run, so its libraries are loaded.
    Attribution(const Subject& subject, sim::Machine& ended);
    ~Attribution();
    Attribution(const Attribution&) = delete;
    Attribution& operator=(const Attribution&) = delete;

    [[nodiscard]] const campaign::Catalog& catalog() const { return catalog_; }

    /// Null outside the code of the program and its libraries.
    [[nodiscard]] const campaign::Place* place_of(std::uint64_t pc) const {
        return catalog_.place_of(pc);
    }

    /// The variable that lives in a register, if any. It may be a caller's. `mask` is the fault's.
    [[nodiscard]] campaign::Holding holder_of(sim::Register index, std::uint64_t mask,
                                              sim::Machine& machine) const;
    /// No holder if nothing is mapped there.
    [[nodiscard]] campaign::Holding holder_of(VirtualAddress address, sim::Machine& machine) const;
    /// Of the byte that a cache or memory keeps there; for a tag, of the block's first byte.
    [[nodiscard]] campaign::Holding holder_of(sim::Cell cell, sim::Machine& machine) const;

private:
    struct Frame;
    class Walk;

    const Frame& frame_at(std::uint64_t pc, bool is_after_call, sim::Machine& machine) const;
    /// No holder if the frames that can be found end below it.
    campaign::Holding holder_in_stack(std::uint64_t address, sim::Machine& machine) const;

    sim::riscv::Variant isa_;
    bool is_on_board_;
    campaign::Catalog catalog_;
    const campaign::Holder* unnamed_; ///< under Linux, the heap
    const campaign::Holder* stack_;
    const campaign::Holder* unused_stack_;
    mutable std::mutex mutex_;
    /// By pc, or after a call by the pc less one, which is odd.
    mutable std::unordered_map<std::uint64_t, std::unique_ptr<Frame>> frames_;
    mutable std::unordered_map<const campaign::Holder*, std::uint64_t>
        frame_sizes_; ///< by function
};

} // namespace upset::embedded
