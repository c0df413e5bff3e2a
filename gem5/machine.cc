#include "machine.hh"

#include "cache_data.hh"
#include "cache_tags.hh"
#include "common/text.hpp"
#include "cpu/base.hh"
#include "cpu_structures.hh"
#include "memory_data.hh"
#include "process_data.hh"
#include "sim/full_system.hh"

namespace gem5::chaos {
namespace {

std::string array(const std::vector<std::string>& items) {
    return "[" + upset::join(items, ",") + "]";
}

std::string toJson(const model::NamedCells& layout) {
    std::vector<std::string> cells;
    for (const auto& cell : layout.cells) {
        cells.push_back(csprintf(R"(["%s","%s",%d,%d])", cell.name, cell.alias, cell.bits,
                                 int(cell.is_floating)));
    }
    return R"("cells":)" + array(cells);
}

std::string toJson(const model::CacheCells& layout) {
    return csprintf(R"("sets":%d,"ways":%d,"block_size":%d,"tag_entry_bits":%d)", layout.sets,
                    layout.ways, layout.block_size, layout.tag_entry_bits);
}

std::string toJson(const model::AddressedCells& layout) {
    std::vector<std::string> ranges;
    for (const auto& range : layout.ranges) {
        ranges.push_back(csprintf("[%d,%d]", range.from, range.to));
    }
    return R"("ranges":)" + array(ranges);
}

} // namespace

template <class Make>
void Machine::offer(const std::string& name, Make make) {
    try {
        structures.emplace(name, make());
    } catch (const InputError& error) {
        refusals.emplace(name, error.what());
    }
}

Machine::Machine(SimObject& owner, const UpsetRunParams& parameters) : parameters(parameters) {
    model::CopyFates* const fates = parameters.isCoherent ? &copies : nullptr;
    for (BaseCPU* cpu : parameters.cpus) {
        offer(cpu->name() + ".prf.int", [&] { return makePhysicalRegisters(*cpu, false); });
        offer(cpu->name() + ".prf.fp", [&] { return makePhysicalRegisters(*cpu, true); });
        for (ThreadID thread = 0; thread < cpu->numThreads; ++thread) {
            threads.push_back(cpu->getContext(thread));
            clocks.emplace_back(owner, cpu->clockPeriod(), cpu, thread);
            const std::string path = cpu->name() + (thread ? csprintf(".thread%d", thread) : "");
            offer(path + ".reg", [&] { return makeRegisters(*cpu, thread); });
            offer(path + ".pc", [&] { return makeProgramCounter(*cpu, thread, clocks.back()); });
            offer(path + ".lsq", [&] { return makeLoadStoreQueue(*cpu, thread); });
            offer(path + ".var", [&] {
                if (FullSystem) {
                    throw InputError("variables can be hit in SE mode only; use mem:START-END");
                }
                return std::make_unique<ProcessData>(threads.back(), parameters.cpus, fates);
            });
        }
    }
    for (SimObject* cache : parameters.caches) {
        offer(cache->name(), [&] { return std::make_unique<CacheData>(cache, fates); });
        offer(cache->name() + ".tag", [&] { return std::make_unique<CacheTags>(cache); });
    }
    offer("mem", [&] { return std::make_unique<MemoryData>(parameters.memories, fates); });
}

std::string Machine::describe() const {
    std::vector<std::string> members;
    for (const auto& [name, structure] : structures) {
        const auto layout = [](const auto& cells) { return toJson(cells); };
        members.push_back(csprintf(R"("%s":{%s,"why_no_flip_lasts":"%s"})", name,
                                   std::visit(layout, structure->layout()),
                                   structure->whyNoFlipLasts()));
    }
    for (const auto& [name, reason] : refusals) {
        members.push_back(csprintf(R"("%s":{"refusal":"%s"})", name, reason));
    }
    // The protocol counts the changes to UpsetRun's methods.
    return csprintf(R"({"protocol":2,"period":%d,"structures":{%s}})",
                    parameters.cpus.front()->clockPeriod(), upset::join(members, ","));
}

uint64_t Machine::instructions() const {
    uint64_t count = 0;
    for (const BaseCPU* cpu : parameters.cpus) {
        count += cpu->totalInsts();
    }
    return count;
}

} // namespace gem5::chaos
