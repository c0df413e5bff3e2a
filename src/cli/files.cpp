#include "cli/files.hpp"

#include "common/error.hpp"
#include "report/terminal.hpp"
#include "store/format.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <iostream>

namespace upset::cli {
namespace {

std::string last_error() {
    return std::generic_category().message(errno);
}

} // namespace

std::string read_text_file(const std::string& path) {
    std::ifstream file(path, std::ios::binary);
    std::string text;
    std::array<char, 65'536> chunk{};
    while (file.read(chunk.data(), chunk.size()) || file.gcount() > 0) {
        const std::string_view bytes(chunk.data(), static_cast<std::size_t>(file.gcount()));
        if (bytes.find('\0') != std::string_view::npos) {
            throw InputError(path + " is not UTF-8 text; name a text file, or save it as UTF-8");
        }
        text += bytes;
    }
    if (!file.eof() || file.bad()) {
        throw InputError("cannot read " + path + ": " + last_error() + "; check the path");
    }
    constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
    return text.erase(0, text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
}

void check_output_file(const std::string& path) {
    const store::FileKind kind = store::inspect(path);
    if (kind == store::FileKind::results) {
        throw InputError(path + " holds a campaign's results; name another file to write");
    }
    if (std::filesystem::is_directory(path)) {
        throw InputError(path + " is a folder; name a file to write");
    }
    const std::filesystem::path folder = std::filesystem::absolute(path).parent_path() / "";
    if (access(kind == store::FileKind::missing ? folder.c_str() : path.c_str(), W_OK) != 0) {
        throw InputError("cannot write " + path + ": " + last_error() + "; name another file");
    }
}

void write_output(const std::optional<std::string>& path,
                  const std::function<void(std::ostream&)>& write) {
    std::ofstream file;
    if (path) {
        check_output_file(*path);
        file.open(*path, std::ios::binary);
    }
    std::ostream& out = path ? file : std::cout;
    write(out);
    if (!out.flush()) {
        throw std::runtime_error("cannot write " + path.value_or("to standard output") + ": " +
                                 last_error());
    }
}

std::string as_shell_words(const std::vector<std::string>& words) {
    const auto is_plain = [](unsigned char letter) {
        return std::isalnum(letter) != 0 ||
               std::string_view("+,-./:=@_").find(static_cast<char>(letter)) !=
                   std::string_view::npos;
    };
    std::string line;
    for (const std::string& word : words) {
        const std::string_view quote =
            !word.empty() && std::ranges::all_of(word, is_plain) ? "" : "'";
        line.append(line.empty() ? "" : " ").append(quote);
        for (const char letter : word) {
            line += letter == '\'' ? std::string(R"('\'')") : std::string(1, letter);
        }
        line += quote;
    }
    return line;
}

void tell(std::string_view message) {
    std::cerr << "upset: " + report::printable(message) + '\n';
}

} // namespace upset::cli
