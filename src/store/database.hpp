// The SQLite file into which a campaign writes.
#pragma once

#include "campaign/description.hpp"
#include "campaign/record.hpp"

namespace upset::store {

class AttributionTables;
class Connection;

/// The identity of the campaign that `path` holds, or nothing if one can be started there. Throws
/// InputError for any other file, and changes none.
std::optional<campaign::Facts> stored_identity(const std::string& path);

/// Throws InputError, saying what differs, unless both are the same campaign.
void require_same_campaign(const std::string& path, const campaign::Facts& stored,
                           const campaign::Facts& wanted);

class Database {
public:
    /// Creates the file, or opens it to resume or extend the same campaign.
    Database(const std::string& path, const campaign::Description& description);
    /// Leaves one self-contained file; or none, if it was new and got no run.
    ~Database();
    Database(const Database&) = delete;
    Database& operator=(const Database&) = delete;

    /// By run number.
    std::vector<bool> runs_done();
    /// One transaction.
    void commit(std::span<const campaign::RunRecord> records);

    /// Keeps the file even without a run, for a campaign that needs none.
    void keep() { is_kept_ = true; }

private:
    void describe(const campaign::Description& description);

    std::unique_ptr<Connection> connection_;
    std::unique_ptr<AttributionTables> attribution_;
    bool is_new_ = false;
    bool is_kept_ = false;
};

} // namespace upset::store
