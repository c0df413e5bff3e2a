// A process that tests make system calls for, in a working folder of its own.
#pragma once

#include "platform/plain_memory.hpp"
#include "sim/platform/process.hpp"

#include <filesystem>

namespace upset::sim {

/// The numbers of <asm-generic/unistd.h>.
enum class Number : std::uint16_t {
    mkdirat = 34,
    unlinkat = 35,
    symlinkat = 36,
    linkat = 37,
    ftruncate = 46,
    chdir = 49,
    openat = 56,
    close = 57,
    pipe2 = 59,
    getdents64 = 61,
    lseek = 62,
    read = 63,
    write = 64,
    pwrite64 = 68,
    ppoll = 73,
    fstatat = 79,
    futex = 98,
    nanosleep = 101,
    setitimer = 103,
    clock_gettime = 113,
    rt_sigaction = 134,
    rt_sigreturn = 139,
    getpid = 172,
    sysinfo = 179,
    socket = 198,
    munmap = 215,
    clone = 220,
    execve = 221,
    mmap = 222,
    renameat2 = 276,
    getrandom = 278,
    rseq = 293,
    clone3 = 435,
};

inline constexpr std::int64_t here = -100; // AT_FDCWD
inline constexpr std::uint32_t create_anew =
    os::open_flag::read_write | os::open_flag::create | os::open_flag::truncate;

using Tree = std::map<std::string, std::string>;

/// Each name below a folder, with its mode and its bytes or target.
Tree read_tree(const std::filesystem::path& folder);
void write_file(const std::filesystem::path& path, const std::string& bytes);
std::string read_file(const std::filesystem::path& path);

class Guest {
public:
    static constexpr std::uint64_t scratch = 0x1000'0000;
    static constexpr std::uint64_t scratch_size = 0x4'0000;
    /// Where system calls leave their results.
    static constexpr std::uint64_t buffer = scratch + scratch_size / 2;

    explicit Guest(const HostFiles::Options& options = {}, const Launch& launch = {{"guest"}, {}},
                   const std::string& program = "linux_process");

    /// Strings are passed by their address.
    template <class... Arguments>
    std::int64_t call(Number number, const Arguments&... arguments) {
        next_string_ = scratch;
        return call_with(static_cast<std::uint64_t>(number), {pass(arguments)...});
    }
    std::int64_t call_with(std::uint64_t number, const std::vector<std::uint64_t>& arguments);

    std::int64_t open(const std::string& path, std::uint32_t flags = 0) {
        return call(Number::openat, here, path, flags, 0644);
    }
    std::int64_t write(std::int64_t descriptor, const std::string& text) {
        return call(Number::write, descriptor, text, text.size());
    }
    std::string read(std::int64_t descriptor, std::uint64_t size = 1000);
    std::string bytes_at(std::uint64_t address, std::uint64_t size);
    std::uint64_t word_at(std::uint64_t address);
    [[nodiscard]] Tree outputs() const;

    std::shared_ptr<HostFiles> host;
    CpuState cpu;
    PlainMemory memory;
    Process process;

private:
    template <class T>
    std::uint64_t pass(const T& argument) {
        if constexpr (std::is_integral_v<T>) {
            return argument;
        } else if constexpr (std::is_convertible_v<T, std::string>) {
            const std::string& text = argument;
            return place(std::as_bytes(std::span(text.c_str(), text.size() + 1)));
        } else {
            return place(std::as_bytes(std::span(&argument, 1)));
        }
    }
    std::uint64_t place(std::span<const std::byte> bytes);

    std::uint64_t next_string_ = scratch;
};

/// Works in `top`/work, which holds the file `input`.
class InFolder : public testing::Test {
protected:
    void SetUp() override;
    void TearDown() override;

    std::filesystem::path top;

private:
    std::filesystem::path before_ = std::filesystem::current_path();
};

} // namespace upset::sim
