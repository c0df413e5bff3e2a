// Where qemu 7.2 departs from the RISC-V manual, the expected values are the manual's.
#include "differential/simulation.hpp"

#include <csignal>

namespace upset::test {
namespace {

/// Runs one instruction with `address` in a0, on each engine.
void expect_signal(Word word, std::uint64_t address, int signal) {
    Image image(false, {});
    image.set(x::a0, address);
    const std::uint64_t pc = image.emit(word);
    image.finish();
    const ProgramFile file(image);
    for (const sim::Engine engine : {sim::Engine::interpreter, sim::Engine::eager_jit}) {
        sim::Machine machine(sim::MachineConfig::make("functional"), engine);
        load(machine, file);
        machine.run(time_limit);
        const std::vector<Record> records = records_of(transcript_of(machine));
        ASSERT_EQ(records.size(), 1) << std::hex << word << " on " << name_of(engine);
        EXPECT_EQ(records[0].signal, signal);
        EXPECT_EQ(records[0].registers[0], pc);
    }
}

TEST(FollowsTheManual, AMisalignedScTrapsEvenWithoutAReservation) {
    expect_signal(r_type(op::sc_w, x::a1, x::a0, x::a2), layout::window + 2, SIGBUS);
}

TEST(FollowsTheManual, WholeVectorRegisterMovesAreIllegal) {
    expect_signal(0x0285'0087, layout::window, SIGILL); // vl1re8.v v1, (a0)
    expect_signal(0x0285'00a7, layout::window, SIGILL); // vs1r.v v1, (a0)
    expect_signal(0x9e20'30d7, layout::window, SIGILL); // vmv1r.v v1, v2
}

} // namespace
} // namespace upset::test
