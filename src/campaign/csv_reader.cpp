#include "campaign/csv_reader.hpp"

#include <csv.h>

#include <algorithm>
#include <memory>
#include <new>

namespace upset::campaign {

CsvRow CsvReader::take(std::string_view line) {
    pending_.append(line).push_back('\n');
    quotes_ += static_cast<std::size_t>(std::ranges::count(line, '"'));
    CsvRow row;
    if (is_within_quotes()) {
        return row;
    }
    csv_parser parser{};
    csv_init(&parser, 0);
    const std::unique_ptr<csv_parser, decltype(&csv_free)> owner(&parser, &csv_free);
    csv_set_delim(&parser, static_cast<unsigned char>(delimiter_));
    csv_set_blk_size(&parser, pending_.size() + 1);
    const auto add_cell = [](void* bytes, std::size_t size, void* cells) {
        static_cast<CsvRow*>(cells)->emplace_back(
            std::string_view(static_cast<const char*>(bytes), size));
    };
    if (csv_parse(&parser, pending_.data(), pending_.size(), add_cell, nullptr, &row) !=
        pending_.size()) {
        throw std::bad_alloc(); // Outside its strict mode, libcsv fails in no other way.
    }
    csv_fini(&parser, add_cell, nullptr, &row);
    pending_.clear();
    return row;
}

} // namespace upset::campaign
