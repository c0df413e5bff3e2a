// Finds the shared libraries of a running program, as a debugger does.
#pragma once

#include "backend/embedded/subject.hpp"

namespace upset::embedded {

struct Library {
    std::string path; ///< on the host
    std::uint64_t bias = 0;
};

/// From the dynamic loader's list in the guest's memory. Empty for a static program, and until
/// the loader has made the list.
std::vector<Library> loaded_libraries(const Subject& subject, sim::MemorySystem& memory);

} // namespace upset::embedded
