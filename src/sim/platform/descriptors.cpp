#include "sim/platform/descriptors.hpp"

#include <algorithm>

namespace upset::sim::os {

std::uint32_t Descriptors::lowest_free(std::uint32_t from) const {
    while (find(from) != nullptr) {
        ++from;
    }
    return from;
}

void Descriptors::assign(std::uint32_t number, Slot slot) {
    slots_.resize(std::max(end(), number + 1));
    slots_[number] = slot;
}

void Descriptors::open(std::uint32_t number, OpenFile file, bool close_on_exec) {
    const auto index = std::ranges::find(files_, no_node, &OpenFile::node) - files_.begin();
    files_.resize(std::max<std::size_t>(files_.size(), index + 1));
    files_[index] = std::move(file);
    assign(number, {static_cast<int>(index), close_on_exec});
}

void Descriptors::duplicate(std::uint32_t from, std::uint32_t to, bool close_on_exec) {
    assign(to, {slots_[from].file, close_on_exec});
}

void Descriptors::close(std::uint32_t number) {
    const int file = slots_[number].file;
    slots_[number] = {};
    if (std::ranges::find(slots_, file, &Slot::file) == slots_.end()) {
        files_[file] = {};
    }
    // So that a file that was opened and closed leaves no trace.
    while (!slots_.empty() && slots_.back().file < 0) {
        slots_.pop_back();
    }
    while (!files_.empty() && files_.back().node == no_node) {
        files_.pop_back();
    }
}

} // namespace upset::sim::os
