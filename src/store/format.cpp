#include "store/format.hpp"

#include "common/error.hpp"

#include <array>
#include <cerrno>
#include <filesystem>
#include <fstream>

namespace upset::store {

FileKind inspect(const std::string& path) {
    std::error_code error;
    const std::filesystem::file_status status = std::filesystem::status(path, error);
    if (!exists(status)) {
        return FileKind::missing;
    }
    if (!is_regular_file(status)) {
        return FileKind::other;
    }
    std::ifstream file(path, std::ios::binary);
    if (!file) {
        throw InputError("cannot read " + path + ": " + std::generic_category().message(errno) +
                         "; check its permissions");
    }
    std::array<char, 72> bytes{};
    file.read(bytes.data(), bytes.size());
    const std::string_view header(bytes.data(), static_cast<std::size_t>(file.gcount()));
    if (header.empty()) {
        return FileKind::empty;
    }
    // SQLite keeps the application id at offset 68, most significant byte first.
    const bool ours = header.size() == bytes.size() && header.starts_with("SQLite format 3") &&
                      header.substr(68) == "UPST";
    return ours ? FileKind::results : FileKind::other;
}

} // namespace upset::store
