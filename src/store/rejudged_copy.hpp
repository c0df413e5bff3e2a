// A copy of a campaign whose runs are judged by other rules for output.
#pragma once

#include "campaign/description.hpp"
#include "campaign/record.hpp"

namespace upset::store {

class Connection;

/// It grows under another name, and nothing is left of it unless `finish` succeeds.
class RejudgedCopy {
public:
    /// Throws InputError if `destination` exists or cannot be written.
    RejudgedCopy(const std::string& source, std::string destination, const campaign::Facts& rules);
    ~RejudgedCopy();
    RejudgedCopy(const RejudgedCopy&) = delete;
    RejudgedCopy& operator=(const RejudgedCopy&) = delete;

    /// Where it is until then. It holds the runs as they stood at one moment.
    [[nodiscard]] const std::string& path() const { return draft_; }
    /// A run that exited stands for all with its output and exit status.
    void add(const campaign::RunRecord& record);
    void finish();

private:
    std::string destination_;
    std::string draft_;
    std::unique_ptr<Connection> connection_;
};

} // namespace upset::store
