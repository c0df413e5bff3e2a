// What we know of a real-time kernel in a firmware. All else is the same for every kernel.
#pragma once

#include "program/variables.hpp"

#include <span>

namespace upset::rtos {

/// Kernel data that is one target.
struct Group {
    std::string name;
    std::string summary;
    std::vector<std::string> expressions; ///< as in `var:`; no two share a byte
};

struct Task {
    std::string name;
    bool is_idle = false;
};

struct AddressRange {
    std::uint64_t from = 0;
    std::uint64_t to = 0; ///< excluded
};

class Kernel {
public:
    virtual ~Kernel() = default;

    [[nodiscard]] virtual const std::vector<Group>& groups() const = 0;
    /// The address of the variable to which the kernel stores a task's handle as it switches to it.
    [[nodiscard]] virtual std::uint64_t current_task() const = 0;
    /// Nothing, if the handle is no task's at this moment.
    [[nodiscard]] virtual std::optional<Task> task(std::uint64_t handle,
                                                   const program::ReadMemory& read) const = 0;
    /// Looks for objects that no list of the kernel holds, in what the golden run has just used.
    /// All calls come before the first fault.
    virtual void discover(std::span<const AddressRange> used, const program::ReadMemory& read) = 0;
};

/// Null if the firmware has no kernel that we know, or lacks its DWARF. Adds the kernel's
/// collections to `variables`, which must not use them after the kernel is gone.
std::unique_ptr<Kernel> find_kernel(program::Variables& variables);

/// Throws InputError, with the remedy, if `target` belongs to a kernel. For use when none of the
/// groups of `found`, which may be null, has that name.
void refuse_kernel_target(std::string_view target, const Kernel* found,
                          const program::Program& program);

} // namespace upset::rtos
