#include "sim/pipeline/cell_file.hpp"

#include <algorithm>
#include <span>

namespace upset::sim {

bool CellFile::read_marked(PipelineCell cell, std::uint64_t bits) {
    if (marks_[index_of(cell)].is_watched) {
        observer_->read(cell, bits);
    }
    return (error(cell) & bits) != 0;
}

void CellFile::replace_marked(PipelineCell cell, bool is_written) {
    if (marks_[index_of(cell)].is_watched) {
        observer_->replaced(cell);
    }
    if (marks_[index_of(cell)].has_fault) {
        const Forcing held = fault_in(cell).held;
        std::uint64_t& value = values_[index_of(cell)];
        const std::uint64_t error = is_written ? held.apply(value) ^ value : 0;
        value ^= error;
        update(cell, {held, error});
    }
}

void CellFile::strike(PipelineCell cell, Forcing forcing) {
    std::uint64_t& value = values_[index_of(cell)];
    const std::uint64_t change = forcing.apply(value) ^ value;
    value ^= change;
    update(cell, {fault_in(cell).held, error(cell) ^ change});
}

void CellFile::hold(PipelineCell cell, Forcing forcing) {
    update(cell, {forcing, error(cell)});
}

std::uint64_t CellFile::error(PipelineCell cell) const {
    return fault_in(cell).error;
}

bool CellFile::has_held_cells() const {
    return std::ranges::any_of(faults_,
                               [](const auto& pair) { return !pair.second.held.is_none(); });
}

void CellFile::set_observer(CellObserver* observer) {
    observer_ = observer;
    for (Marks& marks : marks_) {
        marks.is_watched = false;
    }
}

void CellFile::watch(PipelineCell cell, bool on) {
    marks_[index_of(cell)].is_watched = on;
}

void CellFile::watch_all() {
    for (Marks& marks : std::span(marks_).subspan(index_of(PipelineCell::discard) + 1)) {
        marks.is_watched = true;
    }
}

void CellFile::update(PipelineCell cell, Fault fault) {
    const bool has_fault = fault.error != 0 || !fault.held.is_none();
    marks_[index_of(cell)].has_fault = has_fault;
    if (has_fault) {
        faults_[cell] = fault;
    } else {
        faults_.erase(cell);
    }
}

CellFile::Fault CellFile::fault_in(PipelineCell cell) const {
    const auto found = faults_.find(cell);
    return found == faults_.end() ? Fault{} : found->second;
}

} // namespace upset::sim
