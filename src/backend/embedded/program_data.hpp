// The data that the program sees, as targets and as sites: its variables, and its kernel's.
#pragma once

#include "campaign/backend.hpp"
#include "fault/variable.hpp"
#include "rtos/kernel.hpp"

namespace upset::embedded {

class ProgramData {
public:
    ProgramData(program::Program program, std::uint64_t bias, bool is_firmware);

    /// Null without one.
    [[nodiscard]] rtos::Kernel* kernel() const { return kernel_.get(); }

    /// These throw InputError. Nothing, for a target of another kind.
    [[nodiscard]] std::optional<std::vector<program::Lvalue>>
    fields_of(const std::string& target) const;
    /// The one object in which a `var:` site lies.
    [[nodiscard]] program::Lvalue object_of(const fault::Site& site) const;

    /// `var:` and the kernel's groups.
    [[nodiscard]] std::vector<campaign::TargetDescription> targets() const;

private:
    [[nodiscard]] std::vector<program::Lvalue> fields_of(const rtos::Group& group) const;

    program::Program program_;
    program::Variables variables_;
    std::unique_ptr<rtos::Kernel> kernel_;
};

/// The bytes of its object that a fault changes, each as an offset and a mask. Throws InputError
/// if they are not all within it.
std::vector<fault::VariableByte> bytes_hit(const fault::Fault& fault,
                                           const program::Lvalue& object);

} // namespace upset::embedded
