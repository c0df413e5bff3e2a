#include "report/analysis/position.hpp"

#include <charconv>

namespace upset::report {

std::uint64_t leading_number(std::string_view text) {
    const bool is_hexadecimal = text.starts_with("0x");
    text.remove_prefix(is_hexadecimal ? 2 : 0);
    std::uint64_t number = 0;
    std::from_chars(text.data(), text.data() + text.size(), number, is_hexadecimal ? 16 : 10);
    return number;
}

Position position_of(const fault::Site& site) {
    const std::string_view text = site.position;
    if (site.structure == "mem") {
        return {{}, leading_number(text)};
    }
    const std::size_t plus = text.rfind('+');
    return {text.substr(0, plus),
            plus == std::string_view::npos ? 0 : leading_number(text.substr(plus + 1))};
}

} // namespace upset::report
