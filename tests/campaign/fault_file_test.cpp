#include "campaign/fault_file.hpp"
#include "campaign/toy_backend.hpp"
#include "fault/syntax.hpp"

#include <gtest/gtest.h>

namespace upset::campaign {
namespace {

/// With `A` and `B` in place of two faults. A run comes back as `target(faults)`.
std::string read(std::string_view pattern) {
    const std::string a = "target=reg:s1,kind=flip,mask=0x1,at=pc:main#2";
    const std::string b = "target=mem:0x10,kind=stuck0,mask=0x80,at=cycle:9";
    std::string text;
    for (const char letter : pattern) {
        const std::string& fault = letter == 'A' ? a : b;
        text += letter == 'A' || letter == 'B' ? fault : std::string(1, letter);
    }
    std::string runs;
    try {
        for (const PlannedRun& run : read_fault_file(ToyBackend(), text, "list")) {
            runs.append(run.target).append("(");
            for (const fault::Fault& fault : run.faults) {
                const std::string printed = fault::to_string(fault);
                EXPECT_TRUE(printed == a || printed == b) << printed;
                runs += printed == a ? 'A' : 'B';
            }
            runs += ')';
        }
    } catch (const InputError& error) {
        return error.what();
    }
    return runs;
}

TEST(FaultFile, ALineIsARun) {
    for (const char* text : {"A\nA B\n", "A\r\nA\tB", "A\rA B\r", "\"A\"\n\"A B\"\n",
                             "# faults\n\n  A  # why\n\nA   B \n"}) {
        EXPECT_EQ(read(text), "reg(A)mem&reg(AB)") << text;
    }
}

TEST(FaultFile, ATableGivesItsFaultsAndTargets) {
    for (const char* text : {"run,target,faults\n0,x,\"A\"\n1,y,\"A B\"\n",
                             "run;target;faults\r\n0;x;A\r\n;;\r\n1;y;A B\r\n",
                             "my title\n\n\"Faults\"\t Target\nA\tx\nA B\ty",
                             "target,note,faults,\nx,\"two\nlines\",\"A\",\ny,,\"A B\",\n"}) {
        EXPECT_EQ(read(text), "x(A)y(AB)") << text;
    }
    EXPECT_EQ(read("faults\nA\n\"B\"\n"), "reg(A)mem(B)");
    EXPECT_EQ(read("target,outcome,faults\nx,not-injected,\n"), "x()");
}

TEST(FaultFile, AnErrorNamesItsLine) {
    for (const char* text :
         {"A\n\ntarget=unknown,mask=1,at=insn:1\n", "A\r\nB\r\nnonsense\r\n",
          "run,faults\n0,\"A\"\n1,A\n", "run,faults\n0,\"A\"\n1\n", "run,faults\n0,\"A\"\n1,\n",
          "run,faults\n# a comment, skipped\n#NUM!,\"A\"\n"}) {
        EXPECT_TRUE(read(text).starts_with("list:3: ")) << text << read(text);
    }
}

TEST(FaultFile, AnEmptyOrCutFileIsRefused) {
    EXPECT_TRUE(read("# nothing\n").starts_with("list lists no faults"));
    EXPECT_TRUE(read("run,faults\n0,\"A\"\n1,\"B").starts_with("list ends within"));
}

} // namespace
} // namespace upset::campaign
