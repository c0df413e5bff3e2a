// The digest by which a campaign recognises outputs, fault lists and itself.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace upset::campaign {

/// XXH3. To digest several parts, pass each result as the next `seed`.
std::uint64_t digest(std::string_view bytes, std::uint64_t seed = 0);

/// `0x` and 16 digits.
std::string digest_to_string(std::uint64_t digest);

} // namespace upset::campaign
