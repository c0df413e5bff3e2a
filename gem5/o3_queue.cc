// The O3 CPU's load/store queue. Store entries hold data and an address; load entries hold only
// an address, against which later stores check the order.
#include "o3_parts.hh"

namespace gem5::chaos {
namespace {

class LoadStoreQueue : public CpuStructure {
public:
    LoadStoreQueue(BaseCPU& cpu, ThreadID thread)
        : CpuStructure(cpu, thread),
          unit(unitsOf(executeStageOf(outOfOrder(cpu)).ldstQueue).at(thread)) {
        // Where floating-point registers are vectors, one store moves 16 bytes.
        const bool isWide = registersOf(cpu.getContext(thread)).back().id.is(VecRegClass);
        model::NamedCells layout;
        const auto add = [&](const std::string& name, Field field, size_t entry) {
            layout.cells.push_back({name, "", 64, false});
            places.push_back({field, entry});
        };
        for (size_t entry = 0; entry < unit.storeQueue.capacity(); ++entry) {
            add(csprintf("%d.data", entry), Field::lowData, entry);
            if (isWide) {
                add(csprintf("%d.data.hi", entry), Field::highData, entry);
            }
            add(csprintf("%d.address", entry), Field::storeAddress, entry);
        }
        for (size_t entry = 0; entry < unit.loadQueue.capacity(); ++entry) {
            add(csprintf("load%d.address", entry), Field::loadAddress, entry);
        }
        cells = layout;
    }

    /// An entry's fields are written whole before any is read, so an idle one is dead.
    void watch(uint64_t cell, uint64_t mask, model::Suspect suspect) override {
        *suspect.is_live |= suspect.lasts || (mask & bitsInUse(places[cell])) != 0;
    }

    Part partOf(uint64_t cell) override {
        const Place place = places[cell];
        const bool isTaken = place.field == Field::loadAddress
                                 ? unit.loadQueue[place.entry].valid()
                                 : unit.storeQueue[place.entry].valid();
        return isTaken ? Part::inFlight : Part::unused;
    }

    std::string whyNoFlipLasts() const override {
        return "in the load/store queue a flip cannot last, as gem5 does not show when an entry "
               "is written; make a bit stick";
    }

private:
    enum class Field { lowData, highData, storeAddress, loadAddress };
    struct Place {
        Field field;
        size_t entry;
    };

    std::string logName(uint64_t cell) const override {
        return "load_store_queue[" + model::spell_position(cells, cell) + "]";
    }

    uint64_t bitsInUse(Place place) const {
        constexpr uint64_t all = ~uint64_t{0};
        if (place.field == Field::loadAddress) {
            const auto& load = unit.loadQueue[place.entry];
            return load.valid() && load.instruction()->effAddrValid() ? all : 0;
        }
        // Once `committed`, a store has been copied into its packets.
        auto& store = unit.storeQueue[place.entry];
        if (!store.valid() || store.size() == 0 || store.committed()) {
            return 0;
        }
        if (place.field == Field::storeAddress) {
            return all;
        }
        const unsigned first = place.field == Field::highData ? 8 : 0;
        return store.size() > first ? mask(8 * std::min(store.size() - first, 8U)) : 0;
    }

    void apply(uint64_t cell, Forcing forcing) override {
        const Place place = places[cell];
        if (bitsInUse(place) == 0) {
            return;
        }
        if (place.field == Field::loadAddress) {
            Addr& address = unit.loadQueue[place.entry].instruction()->effAddr;
            address = forcing.apply(address);
            return;
        }
        auto& store = unit.storeQueue[place.entry];
        if (place.field == Field::storeAddress) {
            // gem5 forwards by the virtual address, and writes to the physical one.
            store.instruction()->effAddr = forcing.apply(store.instruction()->effAddr);
            for (const RequestPtr& request : store.request()->_reqs) {
                if (request->hasPaddr()) {
                    request->setPaddr(forcing.apply(request->getPaddr()));
                }
            }
            return;
        }
        char* const bytes = store.data() + (place.field == Field::highData ? 8 : 0);
        uint64_t value = 0;
        std::memcpy(&value, bytes, sizeof value);
        value = htole(forcing.apply(letoh(value)));
        std::memcpy(bytes, &value, sizeof value);
    }

    void hookWrites() override {
        for (const char* point : {"Execute", "ToCommit"}) {
            listeners.add<o3::DynInstPtr>(cpu, point, [this](const auto&) { reapply(); });
        }
    }

    o3::LSQUnit& unit;
    std::vector<Place> places;
};

} // namespace

std::unique_ptr<Structure> makeLoadStoreQueue(BaseCPU& cpu, ThreadID thread) {
    return std::make_unique<LoadStoreQueue>(cpu, thread);
}

} // namespace gem5::chaos
