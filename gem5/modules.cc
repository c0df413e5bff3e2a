#include "modules.hh"

#include "cache_data.hh"
#include "cache_tags.hh"
#include "common/text.hpp"
#include "cpu/base.hh"
#include "cpu/thread_context.hh"
#include "cpu_structures.hh"
#include "injector.hh"
#include "mem/abstract_mem.hh"
#include "memory_data.hh"

namespace gem5 {
namespace chaos {
namespace {

Tick checkedPeriod(int tickToClockRatio) {
    if (tickToClockRatio < 1) {
        throw InputError("tickToClockRatio must be at least 1");
    }
    return tickToClockRatio;
}

template <class Object>
Object* required(Object* object, const std::string& parameter) {
    if (!object) {
        throw InputError("it has nothing to hit; set the parameter " + parameter);
    }
    return object;
}

class RegisterInjector : public Injector {
public:
    RegisterInjector(SimObject& owner, const CHAOSRegParams& own)
        : Injector(owner, own, {"fault_injections.log", own.cpu->clockPeriod(), own.faultMask, 64}),
          cpu(*own.cpu), pcTarget(own.PCTarget) {
        const std::map<std::string, std::pair<std::string, std::vector<bool>>> classes{
            {"integer", {"reg", {false}}},
            {"floating_point", {"reg", {true}}},
            {"both", {"reg", {false, true}}},
            {"physical_integer", {"prf.int", {false}}},
            {"physical_floating_point", {"prf.fp", {true}}},
            {"load_store_queue", {"lsq", {false}}}};
        const auto chosen = classes.find(own.regTargetClass);
        if (chosen == classes.end()) {
            throw InputError("unknown regTargetClass " + upset::in_quotes(own.regTargetClass) +
                             "; use integer, floating_point, both, physical_integer, "
                             "physical_floating_point or load_store_queue");
        }
        targetName = chosen->second.first;
        if (own.probability > 0) {
            for (const bool floating : chosen->second.second) {
                addClass(floating, own);
            }
        }
    }

private:
    void addClass(bool floating, const CHAOSRegParams& own) {
        const auto& cells = std::get<model::NamedCells>(find(targetName, 0).layout()).cells;
        std::vector<model::Position>& positions = classes.emplace_back();
        for (uint64_t index = 0; index < cells.size(); ++index) {
            const unsigned bits = cells[index].bits;
            if (cells[index].is_floating != floating) {
                continue;
            }
            if ((own.faultMask & ~mask(bits)) != 0 || own.bitsToChange > int(bits)) {
                throw InputError(csprintf("faultMask or bitsToChange does not fit %s, which has "
                                          "%d bits",
                                          cells[index].name, bits));
            }
            positions.push_back({index, bits});
        }
    }

    Structure& find(const std::string& name, ThreadID thread) {
        const bool isShared = name == "prf.int" || name == "prf.fp";
        std::unique_ptr<Structure>& structure = structures[{name, isShared ? 0 : thread}];
        if (structure) {
            return *structure;
        }
        if (name == "reg") {
            structure = makeRegisters(cpu, thread);
        } else if (name == "pc") {
            structure = makeProgramCounter(cpu, thread, clockOf(thread));
        } else if (name == "lsq") {
            structure = makeLoadStoreQueue(cpu, thread);
        } else if (isShared) {
            structure = makePhysicalRegisters(cpu, name == "prf.fp");
        } else {
            throw InputError("it cannot hit " + upset::in_quotes(name) +
                             "; use reg, pc, prf.int, prf.fp or lsq");
        }
        return *structure;
    }

    Structure& structureOf(const model::Site& site) override {
        return find(site.structure, listedThread);
    }

    bool isChosen(ThreadID thread) const {
        return parameters.thread < 0 || parameters.thread == thread;
    }

    void injectInto(ThreadID thread) {
        if (cpu.getContext(thread)->status() != ThreadContext::Halted) {
            const auto& positions = classes[source.random().below(classes.size())];
            const model::Position position = positions[source.random().below(positions.size())];
            inject(find(targetName, thread), position, source.draw_kind());
        }
    }

    void injectRandom() override {
        for (ThreadID thread = 0; thread < cpu.numThreads; ++thread) {
            if (isChosen(thread)) {
                injectInto(thread);
            }
        }
    }

    void startRandom() override {
        if (pcTarget == 0) {
            Injector::startRandom();
            return;
        }
        for (ThreadID thread = 0; thread < cpu.numThreads; ++thread) {
            const auto visit = [this, thread] {
                if (isChosen(thread) && source.covers(clockOf(thread).now(model::Clock::cycle))) {
                    injectInto(thread);
                }
            };
            clockOf(thread).add(
                {model::Clock::visit, model::Trigger::each_visit, pcTarget, {}, visit, {}});
        }
    }

    BaseCPU& cpu;
    const Addr pcTarget;
    std::string targetName;
    std::vector<std::vector<model::Position>> classes; ///< each as likely as the other
    std::map<std::pair<std::string, ThreadID>, std::unique_ptr<Structure>> structures;
};

class CacheInjector : public Injector {
public:
    CacheInjector(SimObject& owner, const CHAOSCacheParams& own)
        : Injector(owner, own,
                   {"cache_injections.log", checkedPeriod(own.tickToClockRatio),
                    model::parse_chaos_mask(own.faultMask)}),
          data(own.target_cache), target(own.target_cache), path(own.target_cache->name()),
          blockSize(std::get<model::CacheCells>(data.layout()).block_size),
          bytes(own.corruptionSize) {
        if (own.corruptionSize < 1 || bytes > blockSize) {
            throw InputError(csprintf("corruptionSize must be from 1 to %d", blockSize));
        }
    }

private:
    Structure& structureOf(const model::Site& site) override {
        for (const std::string& name :
             std::vector<std::string>{"cache", "l1i", "l1d", "l2", path}) {
            if (site.structure == name) {
                return data;
            }
            if (site.structure == name + ".tag") {
                return tags ? *tags : tags.emplace(target);
            }
        }
        throw InputError("it cannot hit " + upset::in_quotes(site.structure) +
                         "; write cache:SET.WAY+BYTE or cache.tag:SET.WAY");
    }

    void injectRandom() override {
        const uint64_t choice = source.random().below(MaxAddr / blockSize);
        if (const auto block = data.choose({choice * blockSize, 8, true})) {
            const model::Kind kind = source.draw_kind();
            for (const uint64_t byte : model::draw_distinct(source.random(), blockSize, bytes)) {
                inject(data, {*block + byte}, kind);
            }
        }
    }

    CacheData data;
    SimObject* const target;
    std::optional<CacheTags> tags;
    const std::string path;
    const uint64_t blockSize;
    const uint64_t bytes;
};

class MemoryInjector : public Injector {
public:
    MemoryInjector(SimObject& owner, const CHAOSMemParams& own)
        : Injector(owner, own,
                   {"main_mem_injections.log", checkedPeriod(own.tickToClockRatio),
                    model::parse_chaos_mask(own.faultMask)}),
          data({own.mem}), range(own.mem->getAddrRange()), path(own.mem->name()),
          first(std::max(own.addr_start, range.start())),
          last(own.addr_end == 0 ? range.end() - 1 : own.addr_end) {
        if (first > last || last >= range.end()) {
            throw InputError(
                csprintf("addr_start and addr_end must be in order, and from %#x to %#x",
                         range.start(), range.end() - 1));
        }
        if (range.interleaved() && last - first < range.granularity() * range.stripes()) {
            throw InputError("addr_start to addr_end must span all channels of interleaved memory");
        }
    }

private:
    Structure& structureOf(const model::Site& site) override {
        if (site.structure != "mem" && site.structure != path) {
            throw InputError("it cannot hit " + upset::in_quotes(site.structure) +
                             "; write mem:ADDRESS");
        }
        return data;
    }

    void injectRandom() override {
        Addr address = 0;
        do {
            address = first + source.random().below(last - first + 1);
        } while (!range.contains(address));
        inject(data, {address}, source.draw_kind());
    }

    MemoryData data;
    const AddrRange range;
    const std::string path;
    const Addr first;
    const Addr last;
};

bool isIdle(const CHAOSModuleParams& parameters) {
    return parameters.probability == 0 && parameters.faults.empty();
}

} // namespace
} // namespace chaos

CHAOSModule::CHAOSModule(const CHAOSModuleParams& parameters) : SimObject(parameters) {}

CHAOSModule::~CHAOSModule() = default;

void CHAOSModule::init() {
    injector = chaos::orFatal(name(), [this] { return makeInjector(); });
}

void CHAOSModule::startup() {
    if (injector) {
        chaos::orFatal(name(), [this] { injector->start(); });
    }
}

std::unique_ptr<chaos::Injector> CHAOSReg::makeInjector() {
    if (!params().cpu && chaos::isIdle(params())) {
        return nullptr;
    }
    chaos::required(params().cpu, "cpu");
    return std::make_unique<chaos::RegisterInjector>(*this, params());
}

std::unique_ptr<chaos::Injector> CHAOSCache::makeInjector() {
    chaos::required(params().target_cache, "target_cache");
    return std::make_unique<chaos::CacheInjector>(*this, params());
}

std::unique_ptr<chaos::Injector> CHAOSMem::makeInjector() {
    if (!params().mem && chaos::isIdle(params())) {
        return nullptr;
    }
    chaos::required(params().mem, "mem");
    return std::make_unique<chaos::MemoryInjector>(*this, params());
}

} // namespace gem5
