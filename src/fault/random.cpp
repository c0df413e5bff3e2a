#include "fault/random.hpp"

#include <Random123/philox.h>

#include <algorithm>

namespace upset::fault {
namespace {

/// FNV-1a, since std::hash differs between standard libraries.
std::uint64_t hash(std::string_view name) {
    std::uint64_t value = 0xcbf29ce484222325;
    for (const char letter : name) {
        value = (value ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
    }
    return value;
}

} // namespace

Random::Random(std::uint64_t seed, std::string_view name, std::uint64_t index)
    : key_{seed, hash(name)}, index_(index) {}

std::uint64_t Random::next() {
    const std::size_t word = drawn_ % block_.size();
    if (word == 0) {
        const auto words =
            r123::Philox4x64()({{drawn_ / block_.size(), index_, 0, 0}}, {{key_[0], key_[1]}});
        std::copy(words.begin(), words.end(), block_.begin());
    }
    ++drawn_;
    return block_[word];
}

std::uint64_t Random::below(std::uint64_t bound) {
    // Scaling favours some results by one word each. Those words show in the product's lower half.
    for (;;) {
        const std::uint64_t word = next();
        const std::uint64_t low = word * bound;
        if (low >= bound || low >= (0 - bound) % bound) {
            return multiply_high(word, bound);
        }
    }
}

} // namespace upset::fault
