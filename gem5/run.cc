#include "run.hh"

#include "cpu/thread_context.hh"
#include "evidence.hh"
#include "fault/syntax.hpp"
#include "injection.hh"
#include "isa.hh"
#include "sim/clock_domain.hh"
#include "sim/core.hh"
#include "sim/full_system.hh"
#include "survey.hh"
#include "system_calls.hh"

namespace gem5 {

namespace model = chaos::model;

UpsetRun::UpsetRun(const Params& parameters) : SimObject(parameters) {}

UpsetRun::~UpsetRun() = default;

void UpsetRun::init() {
    chaos::evidence(); // mapped before any fork
    machine = std::make_unique<chaos::Machine>(*this, params());
    survey = std::make_unique<chaos::Survey>(*machine);
    fatal_if(!FullSystem && !chaos::abiOf(machine->threads.front()),
             "campaigns in SE mode take 64-bit programs for RISC-V, Arm or x86 only");
}

void UpsetRun::startup() {
    if (!FullSystem) {
        UpsetSystemCalls& calls = *params().calls;
        calls.beforeCall = [this](ThreadContext* thread, bool readsAll) {
            survey->watchSystemCall(thread, readsAll);
        };
        // A nanosecond an instruction, so that timing alone changes no output.
        calls.guestTime = [this, start = curTick()] {
            return start + instructions() * sim_clock::as_int::ns;
        };
        calls.intercept(machine->threads.front()->getSystemPtr());
    }
    for (chaos::ThreadClock& clock : machine->clocks) {
        clock.start();
    }
}

std::string UpsetRun::describe() {
    return machine->describe();
}

void UpsetRun::expect(const std::vector<std::string>& runs) {
    for (const std::string& run : runs) {
        for (const model::Fault& fault : model::parse_faults(run)) {
            if (fault.trigger.clock == model::Clock::visit) {
                machine->clocks.at(fault.cpu).countVisits(chaos::entryFor(fault.trigger).pc);
            }
        }
    }
}

void UpsetRun::guard() {
    chaos::guardProcess([this] {
        chaos::evidence().endedAt = instructions();
        // With several threads, gem5 does not say whose trap it was.
        if (machine->threads.size() == 1) {
            chaos::evidence().pc = machine->threads.front()->pcState().instAddr();
        }
    });
}

void UpsetRun::arm(const std::string& faults) {
    for (const model::Fault& fault : model::parse_faults(faults)) {
        chaos::Structure& structure = machine->structure(fault.site.structure);
        const auto note = [this, &structure](uint64_t cell) {
            chaos::Evidence& noted = chaos::evidence();
            if (noted.injectedAt == noted.none) {
                noted.injectedAt = instructions();
                noted.injectedTick = curTick();
                noted.part = uint64_t(structure.partOf(cell));
            }
        };
        machine->clocks.at(fault.cpu).add(chaos::injecting(fault, structure, note));
    }
}

void UpsetRun::detect(Addr pc, bool corrects) {
    const auto reach = [=] {
        chaos::Evidence& noted = chaos::evidence();
        if (!corrects) {
            chaos::endRun(chaos::Ending::detector, pc);
        } else if (noted.corrector == noted.none) {
            noted.corrector = pc;
            noted.correctedAt = instructions();
        }
    };
    for (chaos::ThreadClock& clock : machine->clocks) {
        clock.add({model::Clock::visit, model::Trigger::each_visit, pc, {}, reach, {}});
    }
}

void UpsetRun::stopAtInput() {
    params().calls->stopsAtInput = true;
}

void UpsetRun::slowDown() {
    for (SrcClockDomain* domain : params().clockDomains) {
        domain->clockPeriod(2 * domain->clockPeriod());
    }
}

std::vector<uint64_t> UpsetRun::evidence() {
    const chaos::Evidence last = std::exchange(chaos::evidence(), {});
    return {uint64_t(last.ending), last.code, last.part,      last.injectedAt, last.injectedTick,
            last.endedAt,          last.pc,   last.corrector, last.correctedAt};
}

uint64_t UpsetRun::instructions() {
    return machine->instructions();
}

std::vector<std::string> UpsetRun::inputs() {
    return {params().calls->inputs.begin(), params().calls->inputs.end()};
}

void UpsetRun::watch(const std::vector<std::string>& runs) {
    // First, so that a fault is there before a structure hears of the instruction that it precedes.
    expect(runs);
    std::vector<std::vector<model::Fault>> lists;
    for (const std::string& run : runs) {
        lists.push_back(model::parse_faults(run));
    }
    survey->watch(lists);
}

std::vector<std::vector<uint64_t>> UpsetRun::verdicts() {
    std::vector<std::vector<uint64_t>> rows = survey->verdicts();
    for (std::vector<uint64_t>& row : rows) {
        row.push_back(std::min(row.front(), params().calls->firstPipe)); // the last tick to fork
    }
    return rows;
}

void UpsetRun::recordReads() {
    survey->recordReads();
}

std::vector<Addr> UpsetRun::linesRead() {
    return {survey->linesRead().begin(), survey->linesRead().end()};
}

void UpsetRun::followFunction(Addr entry) {
    chaos::orFatal("upset", [&] { survey->followFunction(entry); });
}

std::vector<uint64_t> UpsetRun::functionSpans() {
    return survey->functionSpans();
}

} // namespace gem5
