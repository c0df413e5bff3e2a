// Translates hot code, links the translations, and drops those whose instructions have changed.
#pragma once

#include "sim/exec/jit/translator.hpp"

#include <map>
#include <unordered_map>

namespace upset::sim::jit {

class Jit {
public:
    /// The context must be a PlacedContext's. Code is translated at its `threshold`-th visit.
    Jit(Context& context, Pacer& pacer, Interpreter& interpreter, unsigned threshold);

    /// Runs from the pc, which is no breakpoint, for as long as there is code and allowance.
    Exit run(std::uint64_t allowance);

private:
    struct Entry;
    struct IncomingLink {
        Link link;
        const Entry* source;
        const void* source_code; ///< the link is dead once the source has other code
    };
    struct Entry {
        const void* code = nullptr;
        unsigned visits = 0;
        JumpTable::Slot* slot = nullptr;
        std::vector<IncomingLink> incoming;
    };
    struct CodeCache {
        std::unordered_map<std::uint64_t, Entry> entries;
        JumpTable* table = nullptr;
    };
    struct SourceLine {
        Line bytes;
        std::vector<Entry*> users;
    };

    [[nodiscard]] Variant wanted_variant() const;
    void select_variant();
    const void* find(std::uint64_t pc);
    void translate(std::uint64_t pc, Entry& entry);
    static void set_code(Entry& entry, const void* code);
    void check_breakpoints();
    void check_changed_lines();
    void forget(VirtualLine line);
    void clear();

    Context& context_;
    Interpreter& interpreter_;
    unsigned threshold_;
    Runtime& runtime_;
    Translator translator_;
    std::map<Variant, CodeCache> caches_;
    Variant variant_;
    CodeCache* cache_ = nullptr;
    std::vector<std::uint64_t> breakpoints_;
    std::unordered_map<std::uint64_t, SourceLine> sources_;
};

} // namespace upset::sim::jit
