// What a platform has done with the registers while it dealt with a trap or an event.
#pragma once

#include "sim/isa/operation.hpp"

namespace upset::sim {

struct Handling {
    RegisterSet read = 0;
    RegisterSet written = 0;
    bool has_misread = false; ///< a control register in which a fault had changed bits
};

} // namespace upset::sim
