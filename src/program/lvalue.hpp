// A C expression that names an object, and the way to that object in a running program.
#pragma once

#include "program/data_type.hpp"

#include <functional>
#include <optional>
#include <string_view>

namespace upset::program {

/// Reads an unsigned number of 1 to 8 bytes, as loaded. Nothing, if no memory is there.
using ReadMemory =
    std::function<std::optional<std::uint64_t>(std::uint64_t address, unsigned size)>;

struct Lvalue {
    using Base = std::function<std::optional<std::uint64_t>(const ReadMemory&)>;

    /// An index that was left open, as in `tasks[].stack`.
    struct OpenIndex {
        std::uint64_t count = 0;
        bool is_choice = false; ///< among a collection's objects, however many there are
    };

    std::string text;      ///< without spaces
    bool is_unary = false; ///< it starts with `*` or a cast, so a suffix needs brackets
    std::string pointer{}; ///< the operand of a leading `*`, for spelling members with `->`
    const DataType* type = nullptr;
    BitField bits{};
    Base base{};                           ///< empty, if the object's address is fixed
    std::uint64_t offset = 0;              ///< from the base, or from 0
    std::vector<OpenIndex> open_indexes{}; ///< `locate` takes each as 0

    /// Nothing, if a pointer on the way is null or leads nowhere, or an index is out of bounds.
    [[nodiscard]] std::optional<std::uint64_t> locate(const ReadMemory& read) const;
    /// Of an integer or a pointer. A negative number wraps around.
    [[nodiscard]] std::optional<std::uint64_t> value(const ReadMemory& read) const;

    [[nodiscard]] Lvalue member(const DataType::Member& member) const;
    /// Of a member, or of a path such as `list.head`. Throws InputError, naming the near ones.
    [[nodiscard]] Lvalue member(std::string_view path) const;
    /// All elements of an array.
    [[nodiscard]] Lvalue each_element() const;
    /// For a message: what may follow an object of its type.
    [[nodiscard]] std::string usage() const;
    /// The text, ready for a suffix.
    [[nodiscard]] std::string operand() const { return is_unary ? "(" + text + ")" : text; }

    /// Its parts that are neither structures nor arrays of them, in the order of their addresses.
    /// Padding is none, and a union counts as its largest member. Throws InputError past 4,096.
    [[nodiscard]] std::vector<Lvalue> fields() const;
};

} // namespace upset::program
