// Keeps a Context beside the guest's memory, where translated code reaches both from one register.
#pragma once

#include "sim/exec/context.hpp"

namespace upset::sim {

class PlacedContext {
public:
    /// Of the arena's engine space. It puts the middle of the integer registers at an address that
    /// ends in a zero byte.
    static constexpr std::size_t offset = 128;
    static constexpr std::size_t end = 4096;
    static_assert(offset + sizeof(Context) <= end);

    explicit PlacedContext(MemorySystem& memory)
        : context_(new(memory.arena().engine_space() + offset) Context) {
        context_->memory = &memory;
    }
    ~PlacedContext() { std::destroy_at(context_); }
    PlacedContext(const PlacedContext&) = delete;
    PlacedContext& operator=(const PlacedContext&) = delete;

    Context& operator*() const { return *context_; }
    Context* operator->() const { return context_; }

private:
    Context* context_;
};

} // namespace upset::sim
