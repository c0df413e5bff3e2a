#include "backend/embedded/pipeline_structures.hpp"

namespace upset::embedded {
namespace {

fault::NamedCells numbered(std::uint64_t count) {
    fault::NamedCells layout;
    for (std::uint64_t index = 0; index < count; ++index) {
        layout.cells.push_back({std::to_string(index), ""});
    }
    return layout;
}

fault::NamedCells queue_cells(const sim::PipelineConfig& config) {
    fault::NamedCells layout;
    for (std::uint64_t entry = 0; entry < config.store_entries; ++entry) {
        layout.cells.push_back({std::to_string(entry) + ".data", ""});
        layout.cells.push_back({std::to_string(entry) + ".address", ""});
    }
    for (std::uint64_t entry = 0; entry < config.load_entries; ++entry) {
        layout.cells.push_back({"load" + std::to_string(entry) + ".address", ""});
    }
    return layout;
}

} // namespace

std::vector<PipelineStructure> pipeline_structures(const sim::PipelineConfig& config) {
    const sim::CellNumbers cells(config);
    return {{"prf.int", "the physical integer registers", cells.first_integer,
             numbered(config.integer_registers)},
            {"prf.fp", "the physical floating-point registers", cells.first_float,
             numbered(config.float_registers)},
            {"lsq", "the load/store queue: addresses, and the data of stores", cells.first_store,
             queue_cells(config)}};
}

} // namespace upset::embedded
