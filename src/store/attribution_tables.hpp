// Writes each place, holder and source file once, when a run first names it.
#pragma once

#include "store/connection.hpp"

#include <unordered_map>
#include <unordered_set>

namespace upset::store {

std::string pc_to_string(std::uint64_t pc);

/// Works within the caller's transaction. What it is given must outlive it.
class AttributionTables {
public:
    explicit AttributionTables(Connection& connection) : connection_(&connection) {}

    /// Each gives the row's key, or for null nothing.
    const std::string& add(const campaign::Place* place);
    std::optional<std::uint64_t> add(const campaign::Holder* holder);

private:
    void add_source(const std::string& file);

    Connection* connection_;
    std::unordered_map<const campaign::Place*, std::string> places_{{nullptr, ""}};
    std::unordered_map<const campaign::Holder*, std::uint64_t> holders_;
    std::unordered_set<std::string> files_;
};

} // namespace upset::store
