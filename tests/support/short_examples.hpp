// Each example with arguments that keep it to some 100,000 instructions.
#pragma once

#include <string>
#include <vector>

namespace upset::test {

inline std::vector<std::vector<std::string>> short_examples() {
    std::vector<std::vector<std::string>> commands{
        {"aes", "20"},      {"bits", "300"}, {"edges", "16", "edges.pgm"},
        {"fft", "1"},       {"jpeg", "16"},  {"paths", "100"},
        {"sha256", "2000"}, {"sort", "300"}, {"trie", "200"}};
    for (std::vector<std::string>& command : commands) {
        command.front().insert(0, UPSET_EXAMPLES "/");
    }
    return commands;
}

} // namespace upset::test
