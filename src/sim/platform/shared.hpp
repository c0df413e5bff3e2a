// Values that their copies share until one of them changes.
#pragma once

#include <atomic>
#include <memory>

namespace upset::sim::os {

/// The T that `pointer` holds, after making it the only owner. Null stands for a default T.
template <class T, class Stored>
T& unshare(std::shared_ptr<Stored>& pointer) {
    if (!pointer) {
        pointer = std::make_shared<T>();
    } else if (pointer.use_count() != 1) {
        pointer = std::make_shared<T>(*static_cast<const T*>(pointer.get()));
    } else {
        // Another thread may just have let go: its reads must come before our writes.
        std::atomic_thread_fence(std::memory_order_acquire);
    }
    return *static_cast<T*>(pointer.get());
}

template <class T>
class Shared {
public:
    const T& operator*() const { return *value_; }
    const T* operator->() const { return value_.get(); }
    /// References from before this call must not be used after it.
    T& edit() { return unshare<T>(value_); }

    bool operator==(const Shared& other) const {
        return value_ == other.value_ || *value_ == *other.value_;
    }

private:
    std::shared_ptr<T> value_ = std::make_shared<T>();
};

} // namespace upset::sim::os
