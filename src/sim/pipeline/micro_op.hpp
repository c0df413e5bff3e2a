// An instruction in flight, and what each kind of operation needs of the pipeline.
#pragma once

#include "sim/isa/operation.hpp"
#include "sim/pipeline/config.hpp"

namespace upset::sim {

/// Numbers instructions in the order of their fetch, from 1. A squash gives its numbers back.
using Sequence = std::uint64_t;
inline constexpr std::uint64_t no_cycle = ~std::uint64_t{0};

/// From `barrier` on, an instruction acts only as it retires.
enum class Role : std::uint8_t {
    integer,
    pc_relative,
    floating,
    load,
    store,
    branch,
    jump,
    barrier,     ///< later loads wait for it
    serializing, ///< all later instructions wait for it
};

struct Demand {
    Role role = Role::serializing;
    Unit unit = Unit::integer;
    std::uint8_t latency = 1;
    bool blocks_unit = false;
};

/// The latencies are those of gem5's default functional units.
constexpr Demand demand_of(Opcode code) {
    using enum Opcode;
    switch (group_of(code)) {
    case Group::integer:
        if (code >= divide) {
            return {Role::integer, Unit::multiplier, 20, true};
        }
        return code >= multiply ? Demand{Role::integer, Unit::multiplier, 3}
                                : Demand{Role::integer};
    case Group::branch: return {Role::branch};
    case Group::memory: return {code == store ? Role::store : Role::load, Unit::memory};
    case Group::atomic: return {Role::barrier};
    default: break;
    }
    switch (code) {
    case float_multiply: return {Role::floating, Unit::float_multiplier, 4};
    case float_multiply_add:
    case float_multiply_subtract:
    case float_negated_multiply_add:
    case float_negated_multiply_subtract: return {Role::floating, Unit::float_multiplier, 5};
    case float_divide: return {Role::floating, Unit::float_multiplier, 12, true};
    case float_square_root: return {Role::floating, Unit::float_multiplier, 24, true};
    case float_copy_sign:
    case float_copy_negated_sign:
    case float_multiply_signs:
    case float_classify: return {Role::floating, Unit::float_multiplier, 3};
    case pc_relative: return {Role::pc_relative};
    case jump:
    case jump_register: return {Role::jump};
    case fence: return {Role::barrier};
    default:
        return group_of(code) == Group::floating ? Demand{Role::floating, Unit::floating, 2}
                                                 : Demand{};
    }
}

inline constexpr auto demands = [] {
    std::array<Demand, static_cast<std::size_t>(Opcode::illegal) + 1> table;
    for (std::size_t code = 0; code < table.size(); ++code) {
        table[code] = demand_of(static_cast<Opcode>(code));
    }
    return table;
}();

struct MicroOp {
    enum class Stage : std::uint8_t {
        waiting,
        executing, ///< until `cycle`
        retrying,  ///< a load that the cache has turned away until `cycle`
        done,
    };
    /// Three operands, and the store that the store sets have told it to wait for.
    static constexpr std::size_t source_count = 4;

    Operation operation;
    Demand demand;
    std::uint64_t pc = 0;
    std::uint64_t next_pc = 0;
    std::uint64_t cycle = 0;   ///< of its next step: rename, dispatch, completion or commit
    std::uint64_t result = 0;  ///< after a fetch fault, the half that was fetched
    std::uint64_t address = 0; ///< of an access or a trap
    Sequence barrier = 0;      ///< the last one before it
    std::uint32_t bits = 0;

    std::array<PipelineCell, source_count> sources{};
    std::array<std::uint16_t, source_count> next_waiters{};
    std::uint16_t awaited = 0; ///< a bit for each source
    PipelineCell destination{};
    PipelineCell awakens{};  ///< its destination, or a store's data
    PipelineCell previous{}; ///< what its register was mapped to before
    /// Its own entry in each queue, or that of the next load or store.
    std::uint16_t load_entry = 0;
    std::uint16_t store_entry = 0;
    std::uint16_t float_flags = 0;

    Stage stage = Stage::waiting;
    TrapCause trap = TrapCause::none;
    bool has_misread = false; ///< a cell in which a fault had changed bits

    [[nodiscard]] bool is_control() const {
        return demand.role == Role::branch || demand.role == Role::jump;
    }
    [[nodiscard]] bool is_access() const {
        return demand.role == Role::load || demand.role == Role::store;
    }
    [[nodiscard]] bool acts_at_commit() const { return demand.role >= Role::barrier; }
    /// Once renamed. Loads and stores keep their entry until they are done, as in gem5.
    [[nodiscard]] bool is_in_issue_queue() const {
        return acts_at_commit() || (is_access() ? stage != Stage::done : stage == Stage::waiting);
    }
};

} // namespace upset::sim
