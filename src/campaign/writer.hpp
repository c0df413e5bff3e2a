// The one thread that takes records from the workers and commits them in batches.
#pragma once

#include "campaign/record.hpp"

#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>

namespace upset::campaign {

/// Called a few times a second, even with no record.
using Commit = std::function<void(std::span<const RunRecord>)>;

class Writer {
public:
    explicit Writer(Commit commit);

    /// From any thread.
    void add(RunRecord record);
    /// Waits until the writer has taken over all that was added, which bounds the backlog.
    void catch_up();
    /// Commits the rest. Throws what a commit threw.
    void finish();
    [[nodiscard]] bool has_failed() const { return failed_; }

private:
    void work(const std::stop_token& stop);

    Commit commit_;
    std::mutex mutex_;
    std::condition_variable_any changed_;
    std::vector<RunRecord> waiting_;
    bool hurry_ = false;
    std::atomic<bool> failed_ = false;
    std::exception_ptr failure_;
    std::jthread thread_; ///< last, so that it starts after the rest and ends before it
};

} // namespace upset::campaign
