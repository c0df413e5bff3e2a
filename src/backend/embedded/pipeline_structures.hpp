// The structures of the out-of-order core that faults can hit, and the names of their cells.
#pragma once

#include "fault/layout.hpp"
#include "sim/pipeline/config.hpp"

namespace upset::embedded {

struct PipelineStructure {
    std::string name;
    std::string summary;
    sim::PipelineCell first; ///< the others follow in the order of the layout
    fault::Layout layout;    ///< always NamedCells
};

/// `prf.int`, `prf.fp` and `lsq`, spelled as on the gem5 back end.
std::vector<PipelineStructure> pipeline_structures(const sim::PipelineConfig& config,
                                                   unsigned register_bits);

} // namespace upset::embedded
