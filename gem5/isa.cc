#include "isa.hh"

#include "arch/generic/isa.hh"
#include "config/use_arm_isa.hh"
#include "config/use_riscv_isa.hh"
#include "config/use_sparc_isa.hh"
#include "cpu/thread_context.hh"
#include "sim/full_system.hh"
#include "sim/process.hh"
#include "sim/system.hh"

#if USE_ARM_ISA
#include "arch/arm/regs/int.hh"
#endif
#if USE_RISCV_ISA
#include "arch/riscv/regs/float.hh"
#include "arch/riscv/regs/int.hh"
#endif
#if USE_SPARC_ISA
#include "arch/sparc/regs/int.hh"
#endif

namespace gem5::chaos {
namespace {

using Cells = std::vector<RegisterCell>;

/// In SE mode the workload names only its ISA's widest kind.
loader::Arch archOf(ThreadContext* thread) {
    return FullSystem ? thread->getSystemPtr()->workload->getArch()
                      : thread->getProcessPtr()->objFile->getArch();
}

const RegClass& classOf(ThreadContext* thread, RegClassType type) {
#if USE_ARM_ISA
    // Arm lists its flat class, in which the banked registers are not in the program's order.
    const loader::Arch arch = archOf(thread);
    const bool isArm = arch == loader::Arm64 || arch == loader::Arm || arch == loader::Thumb;
    if (isArm && type == IntRegClass) {
        return ArmISA::intRegClass;
    }
#endif
#if USE_SPARC_ISA
    // So does SPARC, whose flat class has all register windows.
    const bool isSparc = archOf(thread) == loader::SPARC64 || archOf(thread) == loader::SPARC32;
    if (isSparc && type == IntRegClass) {
        return SparcISA::intRegClass;
    }
#endif
    return *thread->getIsaPtr()->regClasses().at(type);
}

RegId armStackPointer() {
#if USE_ARM_ISA
    return ArmISA::int_reg::Spx;
#else
    return {};
#endif
}

void addRow(Cells& cells, const RegClass& file, const std::string& prefix, unsigned first,
            unsigned end, unsigned bits) {
    for (unsigned index = first; index < end; ++index) {
        cells.push_back(
            {{prefix + std::to_string(index), "", bits, file.type() != IntRegClass}, file[index]});
    }
}

void addRiscv(Cells& cells, const RegClass& integers, const RegClass& floats, unsigned bits) {
    addRow(cells, integers, "x", 1, 32, bits);
    addRow(cells, floats, "f", 0, 32, 64);
#if USE_RISCV_ISA
    for (RegisterCell& entry : cells) {
        const auto& names =
            entry.cell.is_floating ? RiscvISA::float_reg::RegNames : RiscvISA::int_reg::RegNames;
        entry.cell.alias = std::exchange(entry.cell.name, names.at(entry.id.index()));
    }
#endif
}

void addArm64(Cells& cells, const RegClass& integers, const RegClass& vectors) {
    addRow(cells, integers, "x", 0, 31, 64);
    cells.push_back({{"sp", "", 64, false}, armStackPointer()});
    for (unsigned index = 0; index < 32; ++index) {
        const std::string number = std::to_string(index);
        cells.push_back({{"v" + number, "d" + number, 64, true}, vectors[index], 0});
        cells.push_back({{"v" + number + ".hi", "", 64, true}, vectors[index], 1});
    }
}

void addX86(Cells& cells, const RegClass& integers, const RegClass& floats, unsigned bits) {
    const unsigned count = bits == 64 ? 16 : 8;
    addRow(cells, integers, "r", 0, count, bits);
    unsigned index = 0;
    for (const std::string name : {"ax", "cx", "dx", "bx", "sp", "bp", "si", "di"}) {
        cells[index++].cell.name = (bits == 64 ? "r" : "e") + name;
    }
    // The halves of the XMM registers follow the eight of the x87.
    for (index = 0; index < 2 * count; ++index) {
        const std::string name = "xmm" + std::to_string(index / 2) + (index % 2 ? ".hi" : "");
        cells.push_back({{name, "", 64, true}, floats[8 + index]});
    }
}

/// The registers of the present window. gem5 keeps the floating-point ones in halves of 32 bits.
void addSparc(Cells& cells, const RegClass& integers, const RegClass& floats) {
    addRow(cells, integers, "r", 1, 32, 64);
    for (RegisterCell& entry : cells) {
        const RegIndex index = entry.id.index();
        entry.cell.alias =
            std::exchange(entry.cell.name, "goli"[index / 8] + std::to_string(index % 8));
    }
    addRow(cells, floats, "f", 0, 64, 32);
}

using Call = SystemCall;

/// The numbers of Linux's asm-generic/unistd.h.
const std::map<uint64_t, Call> genericCalls{
    {23, {Call::usesFile}},       {24, {Call::usesFile}},
    {34, {Call::writesPath, 1}},  {35, {Call::removesPath, 1}},
    {38, {Call::renames, 1, 3}},  {45, {Call::writesPath, 0}},
    {56, {Call::opens, 1}},       {59, {Call::makesPipe}},
    {19, {Call::makesPipe}},      {63, {Call::usesFile}},
    {65, {Call::usesFile}},       {67, {Call::usesFile}},
    {113, {Call::readsClock}},    {131, {Call::signalsThread}},
    {153, {Call::readsClock}},    {165, {Call::readsClock}},
    {169, {Call::readsClock}},    {198, {Call::makesSocket}},
    {199, {Call::makesPipe}},     {214, {Call::movesBreak}},
    {215, {Call::maps}},          {216, {Call::remaps}},
    {222, {Call::maps}},          {220, {Call::copiesRegisters}},
    {276, {Call::renames, 1, 3}}, {435, {Call::copiesRegisters}},
    {1062, {Call::readsClock}},
};

const std::map<uint64_t, Call> x86Calls{
    {0, {Call::usesFile}},        {2, {Call::opens, 0}},        {9, {Call::maps}},
    {11, {Call::maps}},           {12, {Call::movesBreak}},     {25, {Call::remaps}},
    {17, {Call::usesFile}},       {19, {Call::usesFile}},       {22, {Call::makesPipe}},
    {32, {Call::usesFile}},       {33, {Call::usesFile}},       {292, {Call::usesFile}},
    {41, {Call::makesSocket}},    {53, {Call::makesPipe}},      {56, {Call::copiesRegisters}},
    {76, {Call::writesPath, 0}},  {82, {Call::renames, 0, 1}},  {83, {Call::writesPath, 0}},
    {84, {Call::removesPath, 0}}, {85, {Call::writesPath, 0}},  {87, {Call::removesPath, 0}},
    {96, {Call::readsClock}},     {98, {Call::readsClock}},     {100, {Call::readsClock}},
    {201, {Call::readsClock}},    {228, {Call::readsClock}},    {234, {Call::signalsThread}},
    {257, {Call::opens, 1}},      {258, {Call::writesPath, 1}}, {263, {Call::removesPath, 1}},
    {264, {Call::renames, 1, 3}}, {284, {Call::makesPipe}},     {290, {Call::makesPipe}},
    {293, {Call::makesPipe}},     {316, {Call::renames, 1, 3}}, {435, {Call::copiesRegisters}},
};

} // namespace

Cells registersOf(ThreadContext* thread) {
    const RegClass& integers = classOf(thread, IntRegClass);
    const RegClass& floats = classOf(thread, FloatRegClass);
    Cells cells;
    switch (const loader::Arch arch = archOf(thread)) {
    case loader::Riscv64: addRiscv(cells, integers, floats, 64); break;
    case loader::Riscv32: addRiscv(cells, integers, floats, 32); break;
    case loader::X86_64: addX86(cells, integers, floats, 64); break;
    case loader::I386: addX86(cells, integers, floats, 32); break;
    case loader::Arm64: addArm64(cells, integers, classOf(thread, VecRegClass)); break;
    case loader::Arm:
    case loader::Thumb:
        addRow(cells, integers, "r", 0, 15, 32);
        addRow(cells, classOf(thread, VecElemClass), "s", 0, 64, 32);
        break;
    case loader::Mips:
        addRow(cells, integers, "r", 1, 32, 32);
        addRow(cells, floats, "f", 0, 32, 32);
        break;
    case loader::Power:
    case loader::Power64:
        addRow(cells, integers, "r", 0, 32, arch == loader::Power ? 32 : 64);
        addRow(cells, floats, "f", 0, 32, 64);
        break;
    case loader::SPARC64:
    case loader::SPARC32: addSparc(cells, integers, floats); break;
    default:
        throw InputError(std::string("the registers of the workload's ISA, ") +
                         loader::archToString(arch) + ", are not known to upset");
    }
    return cells;
}

const LinuxAbi* abiOf(ThreadContext* thread) {
    const RegClass& x = classOf(thread, IntRegClass);
    switch (archOf(thread)) {
    case loader::Riscv64: {
        static const LinuxAbi abi{x[17], {x[10], x[11], x[12], x[13], x[14], x[15], x[16]},
                                  x[10], x[2],
                                  x[1],  genericCalls};
        return &abi;
    }
    case loader::Arm64: {
        static const LinuxAbi abi{x[8],  {x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7]},
                                  x[0],  armStackPointer(),
                                  x[30], genericCalls};
        return &abi;
    }
    case loader::X86_64: {
        // rcx comes last: it holds the address to return to, and an argument of gem5's m5ops.
        static const LinuxAbi abi{
            x[0], {x[7], x[6], x[2], x[10], x[8], x[9], x[1]}, x[0], x[4], std::nullopt, x86Calls};
        return &abi;
    }
    default: return nullptr;
    }
}

} // namespace gem5::chaos
