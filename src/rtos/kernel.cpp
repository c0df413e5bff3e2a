#include "rtos/kernel.hpp"

#include "common/error.hpp"
#include "common/text.hpp"
#include "rtos/freertos.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace upset::rtos {
namespace {

struct Known {
    std::string_view prefix; ///< of its targets
    std::string_view name;
    const char* marker; ///< a variable that tells it from other firmware
    std::unique_ptr<Kernel> (*make)(program::Variables&);
};

constexpr std::array<Known, 1> kernels{{{"freertos", "FreeRTOS", "pxCurrentTCB", &make_freertos}}};

} // namespace

std::unique_ptr<Kernel> find_kernel(program::Variables& variables) {
    for (const Known& known : kernels) {
        try {
            if (variables.has(known.marker)) {
                return known.make(variables);
            }
        } catch (const InputError&) {
            // The firmware runs all the same, and the kernel's targets explain what it lacks.
            continue;
        }
    }
    return nullptr;
}

void refuse_kernel_target(std::string_view target, const Kernel* found,
                          const program::Program& program) {
    const auto* known =
        std::ranges::find(kernels, target.substr(0, target.find('.')), &Known::prefix);
    if (known == kernels.end()) {
        return;
    }
    if (found != nullptr) {
        std::vector<std::string> names;
        std::ranges::transform(found->groups(), std::back_inserter(names), &Group::name);
        throw InputError(fmt::format("there is no target {}; this firmware has {}",
                                     in_quotes(target), join(names, ", ")));
    }
    if (program.symbols().empty()) {
        throw InputError(
            fmt::format("{} is stripped, so {} cannot be found in it; build it with -g "
                        "and without -s",
                        program.path(), known->name));
    }
    const bool has_marker =
        std::ranges::count(program.symbols(), known->marker, &program::Symbol::name) != 0;
    throw InputError(
        has_marker
            ? fmt::format("{} lacks the DWARF of {}; build the kernel's files with -g",
                          program.path(), known->name)
            : fmt::format("{} has no {} for one core, as it has no {}; use var: for other data",
                          program.path(), known->name, known->marker));
}

} // namespace upset::rtos
