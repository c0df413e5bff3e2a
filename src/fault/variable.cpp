#include "fault/variable.hpp"

#include "common/error.hpp"
#include "common/numbers.hpp"
#include "common/text.hpp"
#include "fault/layout.hpp"
#include "fault/syntax.hpp"

#include <algorithm>

namespace upset::fault {

std::string variable_in(const Site& site) {
    return site.position.substr(0, site.position.rfind('+'));
}

std::vector<VariableByte> bytes_of_variable(const Fault& fault, std::uint64_t size) {
    const std::string& position = fault.site.position;
    const std::size_t plus = position.rfind('+');
    std::uint64_t offset =
        plus == std::string::npos ? 0 : parse_integer(position.substr(plus + 1), "the offset");
    if (offset >= size) {
        throw InputError("there is no site " + in_quotes(to_string(fault.site)) +
                         "; the offset must be from 0 to " + std::to_string(size - 1));
    }
    require_fit(fault, static_cast<unsigned>(8 * std::min<std::uint64_t>(size - offset, 8)));
    std::vector<VariableByte> bytes;
    for (std::uint64_t rest = fault.effect.mask; rest != 0; rest >>= 8, ++offset) {
        if ((rest & 0xff) != 0) {
            bytes.push_back({offset, rest & 0xff});
        }
    }
    return bytes;
}

} // namespace upset::fault
