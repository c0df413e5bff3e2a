// Sets a campaign up again from its database, and makes sure that it is still the same.
#pragma once

#include "campaign/description.hpp"
#include "cli/settings.hpp"

namespace upset::cli {

/// What that takes besides the identity.
campaign::Facts notes_for_replay(const Settings& settings, const campaign::Workload& workload);

class StoredCampaign {
public:
    /// The database is the first operand. Changes to the folder in which the campaign ran, so other
    /// paths must be absolute by now. No host program that a database names is ever run.
    explicit StoredCampaign(const Settings& given);

    [[nodiscard]] const std::string& path() const { return path_; }
    [[nodiscard]] const campaign::Description& description() const { return description_; }
    /// As for `upset run`, without faults and rules.
    [[nodiscard]] const Settings& settings() const { return settings_; }
    [[nodiscard]] bool is_embedded() const { return settings_.text("backend") == "embedded"; }

    /// Calls `make_golden_run`, and throws InputError, naming the file, if an input has changed.
    void require_same(const std::function<const campaign::GoldenRun&()>& make_golden_run) const;

private:
    void read_settings(const Settings& given);
    void require_same_inputs(const std::vector<campaign::InputDigest>& inputs, bool are_all) const;

    std::string path_;
    campaign::Description description_;
    Settings settings_{in_run};
};

} // namespace upset::cli
