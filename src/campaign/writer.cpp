#include "campaign/writer.hpp"

#include <chrono>

namespace upset::campaign {

Writer::Writer(Commit commit)
    : commit_(std::move(commit)), thread_([this](const std::stop_token& stop) { work(stop); }) {}

void Writer::add(RunRecord record) {
    const std::scoped_lock lock(mutex_);
    waiting_.push_back(std::move(record));
}

void Writer::catch_up() {
    std::unique_lock lock(mutex_);
    hurry_ = true;
    changed_.notify_all();
    changed_.wait(lock, [this] { return !hurry_ || failed_; });
}

void Writer::finish() {
    thread_.request_stop();
    thread_.join();
    if (failure_) {
        std::rethrow_exception(failure_);
    }
}

void Writer::work(const std::stop_token& stop) {
    constexpr std::chrono::milliseconds interval(250);
    std::vector<RunRecord> batch;
    try {
        for (bool is_last = false; !is_last; batch.clear()) {
            {
                std::unique_lock lock(mutex_);
                changed_.wait_for(lock, stop, interval, [this] { return hurry_; });
                is_last = stop.stop_requested();
                batch.swap(waiting_);
                hurry_ = false;
            }
            changed_.notify_all();
            commit_(batch);
        }
    } catch (...) {
        const std::scoped_lock lock(mutex_);
        failure_ = std::current_exception();
        failed_ = true;
        changed_.notify_all();
    }
}

} // namespace upset::campaign
