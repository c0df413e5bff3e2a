#include "sim/exec/jit/runtime.hpp"

#include "sim/exec/jit/host_flags.hpp"

namespace upset::sim::jit {
namespace {

using Request = CallSite::Request;

/// Guest calls are host calls, and a guest need never return. Leaving empties the host's stack.
constexpr std::uintptr_t deepest_stack = 128 << 10;

bool refill(Runtime& runtime, const CallSite& site) {
    const std::uint64_t allowance = runtime.pacer->allowance();
    const auto stack = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
    if (allowance < site.remaining || runtime.entry_stack - stack > deepest_stack ||
        runtime.checks_fetches != runtime.context->memory->cares_about_lines()) {
        return true;
    }
    runtime.budget_end = runtime.context->cpu.retired + allowance;
    runtime.budget = static_cast<std::int64_t>(allowance - site.remaining);
    return false;
}

/// Once fetched, an instruction must run even if the fetch has taken too long.
bool fetch(Runtime& runtime, const CallSite& site, unsigned skipped) {
    Context& context = *runtime.context;
    const VirtualAddress start(site.pc + skipped);
    const std::size_t offset = start.value % line_size;
    const std::size_t size =
        std::min<std::size_t>(site.remaining_bytes - skipped, line_size - offset);
    if (context.memory->fetch_translated(start, size) && !context.has_stalled_too_long()) {
        return false;
    }
    runtime.exit.next = Exit::Next::interpret_one;
    return true;
}

bool execute_site(Runtime& runtime, const CallSite& site) {
    Context& context = *runtime.context;
    const bool may_use_flags =
        context.has_floats && group_of(site.operation.code) == Group::control;
    if (may_use_flags) {
        context.cpu.float_flags |= host_flags();
    }
    const std::uint32_t rounding_mode = context.cpu.rounding_mode;
    runtime.exit.trap = execute(site.operation, context);
    if (may_use_flags) {
        limit_host_flags(context.cpu.float_flags);
    }
    return runtime.exit.trap || !context.memory->arena().changed_code().empty() ||
           context.cpu.rounding_mode != rounding_mode || context.has_stalled_too_long();
}

bool must_leave_after(Runtime& runtime, const CallSite& site) {
    switch (site.request) {
    case Request::refill: return refill(runtime, site);
    case Request::fetch: return fetch(runtime, site, 0);
    case Request::fetch_rest: return fetch(runtime, site, 2);
    case Request::execute: return execute_site(runtime, site);
    default: runtime.exit.next = Exit::Next::interpret_block; return true;
    }
}

} // namespace

bool serve(Runtime* runtime, std::uint32_t site_index) noexcept {
    const CallSite& site = runtime->sites[site_index];
    CpuState& cpu = runtime->context->cpu;
    cpu.pc = site.pc;
    cpu.retired = runtime->budget_end - runtime->budget - site.remaining;

    const bool must_leave = must_leave_after(*runtime, site);
    if (must_leave) {
        runtime->budget = static_cast<std::int64_t>(runtime->budget_end - cpu.retired);
    }
    return must_leave;
}

Exit Runtime::run(Entry entry, const void* code, std::uint64_t allowance) {
    CpuState& cpu = context->cpu;
    exit = {};
    budget = static_cast<std::int64_t>(allowance);
    budget_end = cpu.retired + allowance;
    // The host's flags are slow to read, and firmware comes here after each of its traps.
    if (context->has_floats) {
        limit_host_flags(cpu.float_flags);
    }
    entry(code);
    cpu.float_flags |= context->has_floats ? host_flags() : 0;
    cpu.retired = budget_end - budget;
    return exit;
}

} // namespace upset::sim::jit
