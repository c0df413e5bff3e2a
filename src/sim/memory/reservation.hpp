// Zeroed host address space, which costs memory only where it is written.
#pragma once

#include <cstddef>

namespace upset::sim {

class Reservation {
public:
    enum class Use : bool { data, code };

    explicit Reservation(std::size_t size, Use use = Use::data);
    ~Reservation();
    Reservation(const Reservation&) = delete;
    Reservation& operator=(const Reservation&) = delete;

    template <class T = std::byte>
    [[nodiscard]] T* at(std::size_t offset = 0) const {
        return reinterpret_cast<T*>(start_ + offset);
    }
    [[nodiscard]] std::size_t size() const { return size_; }

    static void prefer_huge_pages(std::byte* start, std::size_t size);
    /// Zeroes whole host pages, and gives their memory back.
    static void release(std::byte* start, std::size_t size);

private:
    std::byte* start_;
    std::size_t size_;
};

} // namespace upset::sim
