// A program's global and static variables, and C expressions over them.
#pragma once

#include "program/lvalue.hpp"
#include "program/program.hpp"

#include <map>

namespace upset::program {

/// Objects of one type that come and go, such as a kernel's queues. `NAME[N]` is the N-th of those
/// that exist at the moment, modulo their number.
struct Collection {
    /// Any number of objects up to 16 divides it, and larger ones leave a negligible bias.
    static constexpr std::uint64_t choices = 720'720;

    const DataType* type = nullptr;
    std::function<std::vector<std::uint64_t>(const ReadMemory&)> addresses;
};

/// Reads DWARF at its first use. All but `define` is thread-safe. What it returns refers to it.
class Variables {
public:
    /// `program` must outlive this. `bias` is added to its addresses.
    Variables(const Program& program, std::uint64_t bias);
    ~Variables();
    Variables(const Variables&) = delete;
    Variables& operator=(const Variables&) = delete;

    /// Takes names, `.`, `->`, `*`, `[]`, brackets and casts to pointers. Throws InputError.
    [[nodiscard]] Lvalue parse(std::string_view expression) const;

    /// By its symbol, or as `NAME`, `FUNCTION::NAME` or `FILE::NAME`. Throws InputError.
    [[nodiscard]] Lvalue variable(const std::string& name) const;
    [[nodiscard]] bool has(const std::string& name) const;
    /// These give null for a type that DWARF does not define.
    [[nodiscard]] const DataType* type_named(const std::string& name) const;
    [[nodiscard]] const DataType* target_of(const DataType& pointer) const;

    void define(const std::string& name, Collection collection);
    /// Null if there is none of that name.
    [[nodiscard]] const Collection* collection(const std::string& name) const;

private:
    class Index;
    Index& index() const;

    const Program* program_;
    std::uint64_t bias_;
    std::map<std::string, Collection> collections_;
    mutable std::mutex mutex_;
    mutable std::unique_ptr<Index> index_;
};

} // namespace upset::program
