// Turns traces into x86-64 code.
#pragma once

#include "sim/exec/jit/runtime.hpp"
#include "sim/exec/jit/trace.hpp"

namespace upset::sim::jit {

/// What translated code does beside running the program. Whatever is off costs nothing.
struct Variant {
    bool checks_fetches = false;
    bool logs_branches = false;
    bool counts_classes = false;
    bool is_observed = false;
    bool rounds_to_nearest = true; ///< the guest's dynamic mode, which is the host's if so
    bool has_floats = true;
    RegisterSet forced_registers = 0;

    /// Whether the steps between two checks of the budget matter only by their results.
    [[nodiscard]] bool takes_shortcuts() const { return !checks_fetches && !counts_classes; }

    auto operator<=>(const Variant&) const = default;
};

/// Finds the code for an indirect jump.
struct JumpTable {
    struct Slot {
        std::uint64_t pc;
        const void* code;
    };
    static constexpr std::size_t size = 4096;
    static constexpr Slot empty{1, nullptr}; ///< no jump has an odd target

    std::array<Slot, size> slots;

    Slot& slot(std::uint64_t pc) { return slots[(pc / 2) % size]; }
};

/// A jump or call to another trace.
struct Link {
    std::uint64_t target_pc;
    std::byte* end;            ///< of the instruction, whose last four bytes are its distance
    const std::byte* unlinked; ///< code that leaves, for as long as the target has none

    void point_to(const void* code) const;
};

struct Translation {
    const void* code = nullptr;
    std::vector<Link> links;
};

class Translator {
public:
    Translator(Context& context, Runtime& runtime);
    ~Translator();
    Translator(const Translator&) = delete;
    Translator& operator=(const Translator&) = delete;

    [[nodiscard]] static bool supports_host();

    [[nodiscard]] Runtime::Entry entry() const;
    /// When there is no room for another trace, `clear` must come first.
    [[nodiscard]] bool is_full() const;
    void clear();
    Translation translate(const Trace& trace, const Variant& variant, const JumpTable& table);

private:
    class Emitter;
    std::unique_ptr<Emitter> emitter_;
};

} // namespace upset::sim::jit
