// What a process takes from the host, and what it leaves there.
#include "common/error.hpp"
#include "platform/guest.hpp"
#include "sim/platform/host_io.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <utility>

namespace upset::sim {
namespace {

namespace fs = std::filesystem;
using Host = InFolder;

/// Puts a pipe that holds some text in the place of our stdin.
class PipedStdin {
public:
    explicit PipedStdin(const std::string& text) {
        std::array<int, 2> ends{};
        EXPECT_EQ(pipe(ends.data()), 0);
        dup2(ends[0], 0);
        close(ends[0]);
        writer_ = ends[1];
        add(text);
    }
    ~PipedStdin() {
        end();
        dup2(saved_, 0);
        close(saved_);
    }
    void add(const std::string& text) const {
        EXPECT_EQ(write(writer_, text.data(), text.size()), std::ssize(text));
    }
    void end() { close(std::exchange(writer_, -1)); }

private:
    int saved_ = dup(0);
    int writer_ = -1;
};

TEST_F(Host, ASealedHostShowsOnlyWhatWasLookedUp) {
    write_file("secret", "never opened");
    Guest guest;
    guest.open("input");
    guest.host->seal();
    write_file("input", "changed since");
    EXPECT_EQ(guest.read(guest.open("input")), "from the host");
    EXPECT_EQ(guest.open("secret"), -ENOENT);
    EXPECT_EQ(guest.call(Number::getdents64, guest.open("."), Guest::buffer, 1000), -EACCES);
}

TEST_F(Host, DigestsFollowInputsButNotLeftoverOutputsOrTimes) {
    const auto run = [] {
        Guest guest;
        guest.open("output", create_anew);
        guest.open("input");
        std::string seen;
        for (const char* name : {"input", "output"}) {
            guest.call(Number::fstatat, here, name, Guest::buffer, 0);
            seen += guest.bytes_at(Guest::buffer, 128);
        }
        return std::pair(guest.host->digests(), seen);
    };
    const auto first = run();
    write_file("output", "from an earlier run");
    fs::copy_file("input", "other inode");
    fs::rename("other inode", "input");
    fs::last_write_time("input", fs::last_write_time("input") - std::chrono::hours(1));
    EXPECT_EQ(run(), first);
    write_file("input", "from the Host");
    EXPECT_NE(run().first, first.first);
}

TEST_F(Host, ListsAFolderInByteOrder) {
    write_file("z", "");
    write_file("B", "");
    Guest guest;
    guest.open("j", create_anew);
    const auto size = guest.call(Number::getdents64, guest.open("."), Guest::buffer, 1000);
    const std::string records = guest.bytes_at(Guest::buffer, size);
    std::string names;
    for (std::size_t at = 0; at < records.size(); at += records[at + 16]) {
        names += std::string(&records[at + 19]) + ' ';
    }
    EXPECT_EQ(names, ". .. B input j z ");
}

TEST_F(Host, FifosAndProcAreOutOfReach) {
    ASSERT_EQ(mkfifo("fifo", 0600), 0);
    Guest guest;
    EXPECT_EQ(guest.open("fifo"), -ENOENT);
    EXPECT_EQ(guest.open("/proc/uptime"), -ENOENT);
    guest.write(guest.open("fifo", create_anew), "x");
    EXPECT_THROW(guest.process.save_files(std::nullopt), InputError);
    EXPECT_TRUE(fs::is_fifo("fifo"));
}

TEST_F(Host, AbsolutePathsAreTriedInTheSysrootFirst) {
    const fs::path shadow = top / "sysroot" / (top / "work").relative_path();
    fs::create_directories(shadow);
    write_file(shadow / "input", "from the sysroot");
    write_file("only here", "plain");
    Guest guest({(top / "sysroot").string(), {}});
    EXPECT_EQ(guest.read(guest.open(top / "work/input")), "from the sysroot");
    EXPECT_EQ(guest.read(guest.open("input")), "from the host");
    EXPECT_EQ(guest.read(guest.open(top / "work/only here")), "plain");
}

TEST_F(Host, InputPastTheLimitIsRefused) {
    fs::resize_file("input", HostFiles::input_limit + 1);
    EXPECT_THROW(Guest().open("input"), InputError);
    EXPECT_THROW(Guest({"", "input"}), InputError);
    EXPECT_THROW(Guest({"", "absent"}), InputError);
    EXPECT_THROW(Guest({"", "."}), InputError);
}

TEST_F(Host, StdinIsReadWhenAskedForAndKeptForAllRuns) {
    PipedStdin input("early ");
    Guest guest;
    const Process start = guest.process;
    input.add("late");
    input.end();
    EXPECT_EQ(guest.read(0, 3), "ear");
    guest.host->seal();
    guest.process = start;
    guest.process.pass_streams_through();
    EXPECT_EQ(guest.read(0), "early late");
    EXPECT_EQ(guest.read(0), "");
}

TEST_F(Host, StdinThatPassesThroughIsReadAsItComes) {
    const PipedStdin input("one");
    Guest guest;
    guest.process.pass_streams_through();
    EXPECT_EQ(guest.read(0), "one");
    input.add("two");
    EXPECT_EQ(guest.read(0), "two");
    guest.host->seal();
    EXPECT_EQ(guest.read(0), "");
}

TEST_F(Host, ATerminalIsEmptyUnlessStreamsPassThrough) {
    const PipedStdin restores_stdin("");
    const os::HostDescriptor keyboard(posix_openpt(O_RDWR | O_NOCTTY));
    ASSERT_EQ(unlockpt(keyboard.get()), 0);
    dup2(os::HostDescriptor(open(ptsname(keyboard.get()), O_RDWR | O_NOCTTY)).get(), 0);
    ASSERT_EQ(write(keyboard.get(), "typed\n", 6), 6);
    EXPECT_EQ(Guest().read(0), "");
    Guest interactive;
    interactive.process.pass_streams_through();
    EXPECT_EQ(interactive.read(0), "typed\n");
}

TEST_F(Host, AFileAsStdinCanBeRewound) {
    Guest guest({"", "input"});
    EXPECT_EQ(guest.read(0), "from the host");
    EXPECT_EQ(guest.call(Number::lseek, 0, 5, SEEK_SET), 5);
    EXPECT_EQ(guest.read(0), "the host");
}

TEST_F(Host, EveryKindOfChangeIsOutput) {
    Guest guest;
    guest.call(Number::mkdirat, here, "folder", 0777);
    guest.call(Number::renameat2, here, "input", here, "folder/moved", 0);
    guest.call(Number::symlinkat, "folder", here, "link");
    guest.write(guest.open("../outside", create_anew), "far");
    EXPECT_EQ(guest.outputs(), (Tree{{top / "outside", "far"},
                                     {"<stderr>", ""},
                                     {"<stdout>", ""},
                                     {"folder/", ""},
                                     {"folder/moved", "from the host"},
                                     {"input (removed)", ""},
                                     {"link -> folder", ""}}));
}

TEST_F(Host, SavingUnderAFolderChangesNothingOutsideIt) {
    write_file(top / "outside", "precious");
    fs::create_directories("sub");
    fs::create_directories(top / "saved");
    fs::create_symlink(top / "outside", top / "saved/by symlink");
    fs::create_hard_link(top / "outside", top / "saved/by link");
    Guest guest;
    for (const char* name : {"../outside", "by symlink", "by link", "sub/file"}) {
        guest.write(guest.open(name, create_anew), "new");
    }
    guest.call(Number::unlinkat, here, "input", 0);
    const Tree work = read_tree(".");
    guest.process.save_files(top / "saved");
    EXPECT_EQ(read_file(top / "saved/by symlink"), "new");
    EXPECT_EQ(read_file(top / "saved/sub/file"), "new");
    EXPECT_EQ(read_file(top / "saved/_root" / top.relative_path() / "outside"), "new");

    fs::remove_all(top / "saved/sub");
    fs::create_symlink(top / "work/sub", top / "saved/sub");
    EXPECT_THROW(guest.process.save_files(top / "saved"), InputError);
    EXPECT_EQ(read_file(top / "outside"), "precious");
    EXPECT_EQ(read_tree("."), work);
}

TEST_F(Host, SavingInPlaceMakesOnlyThisCopysChanges) {
    Guest guest;
    const Process before = guest.process;
    guest.open("input", create_anew);
    guest.call(Number::unlinkat, here, "input", 0);
    before.save_files(std::nullopt);
    EXPECT_EQ(read_file("input"), "from the host");
    guest.process.save_files(std::nullopt);
    EXPECT_FALSE(fs::exists("input"));
}

} // namespace
} // namespace upset::sim
