#include "common/error.hpp"
#include "fault/syntax.hpp"
#include "fault/variable.hpp"

#include <gtest/gtest.h>

namespace upset::fault {
namespace {

std::vector<std::pair<std::uint64_t, std::uint64_t>> bytes_of(const std::string& fields) {
    std::vector<std::pair<std::uint64_t, std::uint64_t>> pairs;
    for (const auto [offset, mask] : bytes_of_variable(parse_faults(fields + ",at=insn:0")[0], 6)) {
        pairs.emplace_back(offset, mask);
    }
    return pairs;
}

TEST(Variable, AMaskGoesToItsBytesLowestFirst) {
    EXPECT_EQ(variable_in({"var", "table+3"}), "table");
    EXPECT_EQ(bytes_of("target=var:table+3,mask=0x810002"),
              (decltype(bytes_of("")){{3, 2}, {5, 0x81}}));
}

TEST(Variable, NothingReachesPastItsEnd) {
    EXPECT_THROW(bytes_of("target=var:table+6,mask=1"), InputError);
    EXPECT_THROW(bytes_of("target=var:table+5,mask=0x100"), InputError);
}

} // namespace
} // namespace upset::fault
