#include "backend/embedded/counters.hpp"

namespace upset::embedded {

using Class = sim::InstructionClass;
using sim::Level;

std::map<std::string, std::uint64_t> counters_of(sim::Machine& machine) {
    const sim::InstructionMix& mix = machine.instruction_mix();
    const sim::CacheCounters& caches = machine.memory().hierarchy().counters();
    const sim::TlbCounters& tlbs = machine.memory().tlb_counters();
    return {
        {"mcycle", machine.cycles().value},
        {"mtime", machine.cpu().guest_time()},
        {"minstret", machine.cpu().retired},
        {"mhpmcounter4", mix[Class::integer_load]},
        {"mhpmcounter5", mix[Class::integer_store]},
        {"mhpmcounter7", mix[Class::system]},
        {"mhpmcounter8", mix[Class::arithmetic]},
        {"mhpmcounter9", mix[Class::branch]},
        {"mhpmcounter10", mix[Class::jump]},
        {"mhpmcounter11", mix[Class::jump_register]},
        {"mhpmcounter12", mix[Class::multiplication]},
        {"mhpmcounter13", mix[Class::division]},
        {"mhpmcounter14", mix[Class::float_load] + mix[Class::float_store]},
        {"mhpmcounter15", mix[Class::float_other]},
        {"mhpmcounter22", machine.mispredictions()},
        {"mhpmcounter27", caches.misses[Level::l1i]},
        {"mhpmcounter28", caches.misses[Level::l1d]},
        {"mhpmcounter29", caches.l1d_write_backs},
        {"mhpmcounter30", tlbs.instruction_misses},
        {"mhpmcounter31", tlbs.data_misses},
    };
}

std::map<std::string, double> figures_of(sim::Machine& machine) {
    const auto ratio = [](std::uint64_t part, std::uint64_t whole) {
        return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
    };
    const sim::InstructionMix& mix = machine.instruction_mix();
    const std::uint64_t instructions = machine.cpu().retired;
    const std::uint64_t reads =
        mix[Class::integer_load] + mix[Class::float_load] + mix[Class::atomic];
    const std::uint64_t writes = mix[Class::integer_store] + mix[Class::float_store];
    const std::uint64_t transfers =
        mix[Class::branch] + mix[Class::jump] + mix[Class::jump_register];
    std::map<std::string, double> figures{
        {"cycles_per_instruction", ratio(machine.cycles().value, instructions)},
        {"memory_read_percent", 100 * ratio(reads, instructions)},
        {"memory_write_percent", 100 * ratio(writes, instructions)},
        // gem5's IntAlu class, which the paper counts, has the branches and jumps too.
        {"integer_alu_percent", 100 * ratio(mix[Class::arithmetic] + transfers, instructions)},
    };
    if (machine.memory().is_timed()) {
        const auto& misses = machine.memory().hierarchy().counters().misses;
        figures.insert({
            {"branch_misprediction_percent", 100 * ratio(machine.mispredictions(), transfers)},
            {"l1i_miss_percent", 100 * ratio(misses[Level::l1i], instructions)},
            {"l1d_miss_percent", 100 * ratio(misses[Level::l1d], reads + writes)},
            {"l2_miss_percent",
             100 * ratio(misses[Level::l2], misses[Level::l1i] + misses[Level::l1d])},
        });
    }
    return figures;
}

} // namespace upset::embedded
