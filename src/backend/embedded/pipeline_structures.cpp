#include "backend/embedded/pipeline_structures.hpp"

namespace upset::embedded {
namespace {

fault::NamedCells numbered(std::uint64_t count, unsigned bits) {
    fault::NamedCells layout;
    for (std::uint64_t index = 0; index < count; ++index) {
        layout.cells.push_back({std::to_string(index), "", bits});
    }
    return layout;
}

fault::NamedCells queue_cells(const sim::PipelineConfig& config, unsigned address_bits) {
    fault::NamedCells layout;
    for (std::uint64_t entry = 0; entry < config.store_entries; ++entry) {
        layout.cells.push_back({std::to_string(entry) + ".data", ""});
        layout.cells.push_back({std::to_string(entry) + ".address", "", address_bits});
    }
    for (std::uint64_t entry = 0; entry < config.load_entries; ++entry) {
        layout.cells.push_back({"load" + std::to_string(entry) + ".address", "", address_bits});
    }
    return layout;
}

} // namespace

std::vector<PipelineStructure> pipeline_structures(const sim::PipelineConfig& config,
                                                   unsigned register_bits) {
    const sim::CellNumbers cells(config);
    return {{"prf.int", "the physical integer registers", cells.first_integer,
             numbered(config.integer_registers, register_bits)},
            {"prf.fp", "the physical floating-point registers", cells.first_float,
             numbered(config.float_registers, 64)},
            {"lsq", "the load/store queue: addresses, and the data of stores", cells.first_store,
             queue_cells(config, register_bits)}};
}

} // namespace upset::embedded
