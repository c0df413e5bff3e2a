#include "store/attribution_tables.hpp"

#include "campaign/digest.hpp"
#include "store/row.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <fstream>

namespace upset::store {
namespace {

constexpr std::uintmax_t largest_source = 4 << 20;

std::optional<std::uint64_t> unless_zero(std::uint64_t value) {
    return value == 0 ? std::nullopt : std::optional(value);
}

/// 48 bits, so that it survives as a double in pandas and JavaScript.
std::uint64_t key_of(const campaign::Holder& holder) {
    using campaign::digest;
    return digest(holder.function,
                  digest(holder.name, digest(name_of(holder.kind), holder.size))) >>
           16U;
}

} // namespace

std::string pc_to_string(std::uint64_t pc) {
    return fmt::format("{:#x}", pc);
}

const std::string& AttributionTables::add(const campaign::Place* place) {
    const auto [known, is_new] = places_.try_emplace(place);
    if (is_new) {
        known->second = pc_to_string(place->pc);
        SQLite::Statement insert(*connection_,
                                 "INSERT OR IGNORE INTO places VALUES (?, ?, ?, ?, ?)");
        Row row(insert);
        row.text(known->second).text_or_null(place->function).text_or_null(place->outer_function);
        row.text_or_null(place->file).number(unless_zero(place->line)).insert();
        if (files_.insert(place->file).second) {
            add_source(place->file);
        }
    }
    return known->second;
}

std::optional<std::uint64_t> AttributionTables::add(const campaign::Holder* holder) {
    if (holder == nullptr) {
        return std::nullopt;
    }
    const auto [known, is_new] = holders_.try_emplace(holder);
    if (is_new) {
        known->second = key_of(*holder);
        SQLite::Statement insert(*connection_,
                                 "INSERT OR IGNORE INTO holders VALUES (?, ?, ?, ?, ?)");
        Row row(insert);
        row.number(known->second).word(name_of(holder->kind)).text(holder->name);
        row.text_or_null(holder->function).number(unless_zero(holder->size)).insert();
    }
    return known->second;
}

void AttributionTables::add_source(const std::string& file) {
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(file, error);
    if (error || size > largest_source) {
        return;
    }
    std::string text(size, '\0');
    if (std::ifstream(file, std::ios::binary)
            .read(text.data(), static_cast<std::streamsize>(size))) {
        SQLite::Statement insert(*connection_, "INSERT OR IGNORE INTO sources VALUES (?, ?)");
        insert.bind(1, file);
        insert.bindNoCopy(2, text.data(), static_cast<int>(size));
        insert.exec();
    }
}

} // namespace upset::store
