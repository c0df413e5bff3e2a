// Names the code and the static data of a loaded program, and keeps each place and holder once.
#pragma once

#include "campaign/attribution.hpp"
#include "program/frame.hpp"
#include "program/program.hpp"

#include <map>
#include <mutex>
#include <unordered_map>

namespace upset::campaign {

/// Addresses are as loaded. All but `add` is thread-safe, and reads DWARF only on first need.
class Catalog {
public:
    Catalog();
    ~Catalog();
    Catalog(const Catalog&) = delete;
    Catalog& operator=(const Catalog&) = delete;

    /// The program first, then its libraries. `bias` is added to the addresses as linked.
    void add(const program::Program& program, std::uint64_t bias);

    /// `dwarf`, `symbols` or `none`: what the program itself gives to work with.
    [[nodiscard]] std::string_view debug_information() const;

    /// Null outside their code.
    [[nodiscard]] const Place* place_of(std::uint64_t pc) const;
    /// The variable, function or section. No holder outside their segments.
    [[nodiscard]] Holding holder_at(std::uint64_t address) const;
    /// The one copy of a holder.
    [[nodiscard]] const Holder* keep(const Holder& holder) const;

    /// These are not cached; see program::DebugInfo.
    [[nodiscard]] std::vector<program::LocalPiece> locals_at(std::uint64_t pc) const;
    [[nodiscard]] std::optional<program::Unwinding> unwinding_at(std::uint64_t pc,
                                                                 unsigned registers) const;

private:
    class Module;
    using HolderKey = std::tuple<Holder::Kind, std::string, std::string, std::uint64_t>;

    [[nodiscard]] Module* module_at(std::uint64_t address) const;
    const Holder* keep_locked(const Holder& holder) const;

    std::vector<std::unique_ptr<Module>> modules_;
    mutable std::mutex mutex_;
    mutable std::unordered_map<std::uint64_t, Place> places_;
    mutable std::map<HolderKey, Holder> holders_;
};

} // namespace upset::campaign
