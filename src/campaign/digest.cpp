#include "campaign/digest.hpp"

#include <fmt/core.h>
#include <xxhash.h>

namespace upset::campaign {

std::uint64_t digest(std::string_view bytes, std::uint64_t seed) {
    return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

std::string digest_to_string(std::uint64_t digest) {
    return fmt::format("{:#018x}", digest);
}

} // namespace upset::campaign
