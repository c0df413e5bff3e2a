#include "sim/platform/state.hpp"

#include <xxhash.h>

#include <cstring>

namespace upset::sim::os {

void State::release(NodeId id) {
    const auto holds = [id](const auto& range, auto member) {
        return std::ranges::find(range, id, member) != range.end();
    };
    if (files.node(id).links == 0 && id != working_folder &&
        !holds(descriptors->open_files(), &OpenFile::node) &&
        !holds(space->areas_if_sharing(), &Area::file)) {
        files.destroy(id);
    }
}

void State::close(std::uint32_t descriptor) {
    const NodeId id = descriptors->find(descriptor)->node;
    descriptors.edit().close(descriptor);
    release(id);
}

Result State::free_descriptor(std::uint32_t from) const {
    const std::uint32_t number = descriptors->lowest_free(from);
    return number < settings->limits[Settings::descriptors].soft ? Result{number} : -EMFILE;
}

void State::draw_random(std::span<std::byte> bytes) {
    while (!bytes.empty()) {
        const std::uint64_t word = XXH3_64bits(&random_position, sizeof random_position);
        const std::size_t count = std::min(bytes.size(), sizeof word);
        std::memcpy(bytes.data(), &word, count);
        bytes = bytes.subspan(count);
        ++random_position;
    }
}

} // namespace upset::sim::os
