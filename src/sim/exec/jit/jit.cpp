#include "sim/exec/jit/jit.hpp"

#include "sim/exec/jit/host_flags.hpp"
#include "sim/exec/placed_context.hpp"

#include <bit>

namespace upset::sim::jit {
namespace {

// The engine space holds the Context, then the Runtime, then a jump table for each variant.
constexpr std::size_t tables_offset = 2 * PlacedContext::end;
constexpr std::size_t most_variants =
    (Arena::engine_space_size - tables_offset) / sizeof(JumpTable);
/// A wild guest can jump to any number of places.
constexpr std::size_t most_entries = 1 << 18;

Runtime& place_runtime(Context& context, Pacer& pacer) {
    static_assert(std::is_trivially_destructible_v<Runtime>);
    auto* runtime = new (context.memory->arena().engine_space() + PlacedContext::end) Runtime;
    for (std::size_t size_bits = 0; size_bits < runtime->forbidden_address_bits.size();
         ++size_bits) {
        runtime->forbidden_address_bits[size_bits] =
            ~(address_space_size - 1) | ((1U << size_bits) - 1);
    }
    runtime->flags_by_host_status = flags_by_host_status;
    runtime->context = &context;
    runtime->pacer = &pacer;
    return *runtime;
}

} // namespace

Jit::Jit(Context& context, Pacer& pacer, Interpreter& interpreter, unsigned threshold)
    : context_(context), interpreter_(interpreter), threshold_(threshold),
      runtime_(place_runtime(context, pacer)), translator_(context, runtime_) {}

Exit Jit::run(std::uint64_t allowance) {
    check_breakpoints();
    check_changed_lines();
    if (translator_.is_full() || caches_.size() == most_variants ||
        (cache_ != nullptr && cache_->entries.size() > most_entries)) {
        clear();
    }
    select_variant();
    const void* code = find(context_.cpu.pc);
    if (code == nullptr) {
        return {{}, Exit::Next::interpret_block};
    }
    runtime_.checks_fetches = variant_.checks_fetches;

    return runtime_.run(translator_.entry(), code, allowance);
}

Variant Jit::wanted_variant() const {
    // Several forced registers share one variant, or there would be no end of them.
    const RegisterSet forced = context_.forced_registers;
    return {.checks_fetches = context_.memory->cares_about_lines(),
            .logs_branches = context_.branch_log != nullptr,
            .counts_classes = context_.counts_classes,
            .is_observed = context_.register_observer != nullptr || context_.memory->has_observer(),
            .rounds_to_nearest = context_.cpu.rounding_mode == 0,
            .has_floats = context_.has_floats,
            .forced_registers = (forced & (forced - 1)) != 0 ? ~RegisterSet{0} : forced};
}

void Jit::select_variant() {
    const Variant wanted = wanted_variant();
    if (cache_ != nullptr && wanted == variant_) {
        return;
    }
    variant_ = wanted;
    const std::size_t index = caches_.size();
    cache_ = &caches_[wanted];
    if (cache_->table == nullptr) {
        std::byte* place = context_.memory->arena().engine_space() + tables_offset;
        cache_->table = new (place + (index * sizeof(JumpTable))) JumpTable;
        cache_->table->slots.fill(JumpTable::empty);
    }
}

const void* Jit::find(std::uint64_t pc) {
    if (pc % 2 != 0) {
        return nullptr;
    }
    JumpTable::Slot& slot = cache_->table->slot(pc);
    if (slot.pc == pc) {
        return slot.code;
    }
    Entry& entry = cache_->entries[pc];
    if (entry.code == nullptr && ++entry.visits >= threshold_) {
        translate(pc, entry);
    }
    if (entry.code != nullptr) {
        slot = {pc, entry.code};
        entry.slot = &slot;
    }
    return entry.code;
}

void Jit::translate(std::uint64_t pc, Entry& entry) {
    entry.visits = 0;
    const Trace trace = select_trace(pc, context_, interpreter_, variant_.takes_shortcuts());
    if (trace.steps.empty()) {
        return;
    }
    const Translation translation = translator_.translate(trace, variant_, *cache_->table);
    set_code(entry, translation.code);
    for (const Link& link : translation.links) {
        Entry& target = cache_->entries[link.target_pc];
        target.incoming.push_back({link, &entry, entry.code});
        if (target.code != nullptr) {
            link.point_to(target.code);
        }
    }
    MemorySystem& memory = *context_.memory;
    const VirtualLine last = line_of(VirtualAddress(trace.steps.back().next_pc() - 1));
    for (VirtualLine line = line_of(VirtualAddress(pc)); line <= last; line = line + 1) {
        SourceLine& source = sources_[line.value];
        source.bytes = *memory.peek_code(line);
        if (std::ranges::find(source.users, &entry) == source.users.end()) {
            source.users.push_back(&entry);
        }
        memory.arena().mark_code(line);
    }
}

void Jit::set_code(Entry& entry, const void* code) {
    if (entry.slot != nullptr && entry.slot->code == entry.code) {
        *entry.slot = JumpTable::empty;
    }
    entry.code = code;
    std::erase_if(entry.incoming, [](const IncomingLink& incoming) {
        return incoming.source->code != incoming.source_code;
    });
    for (const IncomingLink& incoming : entry.incoming) {
        incoming.link.point_to(code != nullptr ? code : incoming.link.unlinked);
    }
}

void Jit::check_changed_lines() {
    MemorySystem& memory = *context_.memory;
    for (const VirtualLine line : memory.arena().changed_code()) {
        const auto source = sources_.find(line.value);
        const Line* bytes = memory.peek_code(line);
        if (source != sources_.end() && bytes != nullptr && *bytes == source->second.bytes) {
            memory.arena().mark_code(line);
        } else {
            forget(line);
        }
    }
    memory.arena().changed_code().clear();
}

/// No code holds a breakpoint. Code that was cut short for one goes when the breakpoint does.
void Jit::check_breakpoints() {
    if (breakpoints_ == context_.breakpoints) {
        return;
    }
    std::vector<std::uint64_t> changed;
    std::ranges::set_symmetric_difference(breakpoints_, context_.breakpoints,
                                          std::back_inserter(changed));
    for (const std::uint64_t address : changed) {
        forget(line_of(VirtualAddress(address)));
        forget(line_of(VirtualAddress(address - 1)));
    }
    breakpoints_ = context_.breakpoints;
}

void Jit::forget(VirtualLine line) {
    if (const auto source = sources_.extract(line.value)) {
        for (Entry* user : source.mapped().users) {
            set_code(*user, nullptr);
        }
    }
}

void Jit::clear() {
    sources_.clear();
    caches_.clear();
    cache_ = nullptr;
    translator_.clear();
}

} // namespace upset::sim::jit
