// The two ways in which firmware asks its host for services: `tohost`, and semihosting. Files are
// those that a Linux program would see, so this makes system calls on the firmware's behalf.
#include "sim/platform/board/board.hpp"

#include <fcntl.h>
#include <unistd.h>

namespace upset::sim::board {
namespace {

namespace linux_call {
enum Number : std::uint8_t {
    unlink = 35,
    open = 56,
    close = 57,
    seek = 62,
    read = 63,
    write = 64,
    exit = 93,
};
} // namespace linux_call

/// From Arm's "Semihosting for AArch32 and AArch64", which RISC-V has adopted.
namespace service {
enum Number : std::uint8_t {
    open = 0x01,
    close = 0x02,
    write_character = 0x03,
    write_string = 0x04,
    write = 0x05,
    read = 0x06,
    read_character = 0x07,
    is_error = 0x08,
    is_terminal = 0x09,
    seek = 0x0a,
    length = 0x0c,
    remove = 0x0e,
    clock = 0x10,
    time = 0x11,
    error_number = 0x13,
    command_line = 0x15,
    heap_info = 0x16,
    exit = 0x18,
    extended_exit = 0x20,
    elapsed = 0x30,
    tick_rate = 0x31,
};
constexpr std::uint64_t application_exit = 0x2'0026;
} // namespace service

/// No descriptor has this number. The file says that both extensions are there.
constexpr std::uint64_t features_handle = 0x7fff;
constexpr std::string_view features = "SHFB\3";
constexpr std::uint64_t longest_text = 1 << 20;
constexpr auto working_folder = static_cast<std::uint64_t>(AT_FDCWD);

std::string load_text(std::uint64_t address, Call& call) {
    std::string text;
    for (char next = 0;
         text.size() < longest_text && call.load(address + text.size(), next) && next != 0;) {
        text += next;
    }
    call.cpu.idle_time += time_to_copy(text.size());
    return text;
}

std::size_t words_of(std::uint64_t operation) {
    switch (operation) {
    case service::open:
    case service::write:
    case service::read: return 3;
    case service::seek:
    case service::command_line:
    case service::extended_exit: return 2;
    default: return 1;
    }
}

} // namespace

void Board::serve_host_request(std::uint64_t request, Call& call) {
    constexpr std::uint64_t console_output = 0x0101;
    std::uint64_t answer = 0;
    if (request >> 48 == console_output) {
        const auto character = static_cast<char>(request);
        print({&character, 1}, call);
        answer = console_output << 48 | 0x100 | (request & 0xff);
    } else if (request % 2 != 0) {
        exit(static_cast<int>(std::min<std::uint64_t>(request >> 1, 255)), call);
    } else if (std::array<std::uint64_t, 4> words{}; request != 0 && call.load(request, words)) {
        if (words[0] == linux_call::exit) {
            exit(static_cast<std::uint8_t>(words[1]), call);
        }
        const bool prints = words[0] == linux_call::write && (words[1] == 1 || words[1] == 2);
        const std::int64_t result =
            prints ? static_cast<std::int64_t>(write_console(words[2], words[3], words[1], call))
                   : -ENOSYS;
        std::ignore = call.store(request, result);
        answer = 1;
    }
    std::ignore = call.store(setup_->to_host.value(), std::uint64_t{0});
    if (answer != 0 && setup_->from_host) {
        std::ignore = call.store(*setup_->from_host, answer);
    }
}

/// `slli zero, zero, 0x1f; ebreak; srai zero, zero, 7`
bool Board::is_semihosting_call(Call& call) {
    constexpr std::array<std::uint32_t, 3> sequence{0x01f0'1013, 0x0010'0073, 0x4070'5013};
    std::array<std::uint32_t, 3> found{};
    return call.load(call.cpu.pc - 4, found) && found == sequence;
}

std::int64_t Board::semihost(std::uint64_t operation, std::uint64_t argument, Call& call) {
    const auto read_clock = [&](std::uint64_t rate) {
        ++call.state.notes.clock_reads;
        return static_cast<std::int64_t>(ticks_in(call.cpu.guest_time(), rate));
    };
    constexpr std::uint64_t tick_rate = 1'000'000'000;
    switch (operation) {
    case service::write_character: write_console(argument, 1, 1, call); return 0;
    case service::write_string: print(load_text(argument, call), call); return 0;
    case service::read_character: {
        const std::optional<char> next = next_input();
        state_.received += next ? 1 : 0;
        update_uart_line();
        return next ? static_cast<std::uint8_t>(*next) : -1;
    }
    case service::clock: return read_clock(100);
    case service::time: return read_clock(1);
    case service::elapsed: return call.store(argument, read_clock(tick_rate)) ? 0 : -1;
    case service::tick_rate: return tick_rate;
    case service::error_number: return state_.last_error;
    default: break;
    }
    if (operation == service::exit && setup_->is_narrow) {
        exit(argument == service::application_exit ? 0 : 1, call);
        return 0;
    }

    operation = operation == service::exit ? std::uint64_t{service::extended_exit} : operation;
    std::array<std::uint64_t, 4> words{};
    for (std::size_t index = 0; index < words_of(operation); ++index) {
        const auto bytes =
            std::as_writable_bytes(std::span(&words.at(index), 1)).first(width() / 8);
        if (!call.memory.read(VirtualAddress(argument + (index * bytes.size())), bytes)) {
            state_.last_error = EFAULT;
            return -1;
        }
    }
    const auto give_word = [&](std::uint64_t address, std::uint64_t value) {
        return call.memory.write(VirtualAddress(address),
                                 std::as_bytes(std::span(&value, 1)).first(width() / 8));
    };
    switch (operation) {
    case service::extended_exit:
        exit(words[0] == service::application_exit ? static_cast<std::uint8_t>(words[1]) : 1, call);
        return 0;
    case service::is_error: return static_cast<std::int64_t>(words[0] >> (width() - 1));
    case service::command_line: {
        const std::span text(command_line_->c_str(), command_line_->size() + 1);
        const bool fits = text.size() <= words[1] &&
                          call.memory.write(VirtualAddress(words[0]), std::as_bytes(text));
        return fits && give_word(argument + (width() / 8), text.size() - 1) ? 0 : -1;
    }
    case service::heap_info:
        // Zeros leave the heap and the stack to the linker script.
        for (std::uint64_t index = 0; index < 4; ++index) {
            give_word(words[0] + (index * width() / 8), 0);
        }
        return 0;
    default: return semihost_file(operation, words, call);
    }
}

/// Reads and writes answer with the number of bytes that they have left undone.
std::int64_t Board::semihost_file(std::uint64_t operation,
                                  const std::array<std::uint64_t, 4>& words, Call& call) {
    const auto [handle, address, size, unused] = words;
    const bool is_console = handle - 1 < 3;
    const bool is_file = !is_console && handle != features_handle;
    const std::uint64_t descriptor = handle - 1;
    const auto left_of = [&](std::int64_t done) {
        return static_cast<std::int64_t>(words[2]) - std::max<std::int64_t>(done, 0);
    };
    switch (operation) {
    case service::open: return open_file(words[0], words[1], call);
    case service::remove: return system_call(linux_call::unlink, {working_folder, words[0]}, call);
    case service::close: return is_file ? system_call(linux_call::close, {descriptor}, call) : 0;
    case service::is_terminal: return is_console ? 1 : 0;
    case service::write:
        return left_of(is_console
                           ? static_cast<std::int64_t>(
                                 write_console(address, size, descriptor == 2 ? 2 : 1, call))
                           : system_call(linux_call::write, {descriptor, address, size}, call));
    case service::read:
        if (handle == features_handle) {
            const std::string_view rest = features.substr(state_.features_read, size);
            state_.features_read += rest.size();
            return left_of(
                call.memory.write(VirtualAddress(address), std::as_bytes(std::span(rest)))
                    ? std::ssize(rest)
                    : 0);
        }
        return left_of(is_console
                           ? static_cast<std::int64_t>(read_console(address, size, call))
                           : system_call(linux_call::read, {descriptor, address, size}, call));
    case service::seek:
        if (handle == features_handle) {
            state_.features_read = std::min<std::uint64_t>(words[1], features.size());
            return 0;
        }
        return system_call(linux_call::seek, {descriptor, words[1], SEEK_SET}, call) < 0 ? -1 : 0;
    case service::length: {
        if (!is_file) {
            return is_console ? 0 : std::ssize(features);
        }
        const std::uint64_t place = system_call(linux_call::seek, {descriptor, 0, SEEK_CUR}, call);
        const std::int64_t length = system_call(linux_call::seek, {descriptor, 0, SEEK_END}, call);
        system_call(linux_call::seek, {descriptor, place, SEEK_SET}, call);
        return length;
    }
    default:
        state_.last_error = static_cast<std::int32_t>(-call.lacks("a rare service of semihosting"));
        return -1;
    }
}

/// A handle is a descriptor plus 1. The modes are those of `fopen`, four each for r, w and a.
std::int64_t Board::open_file(std::uint64_t name, std::uint64_t mode, Call& call) {
    namespace flag = os::open_flag;
    const std::string text = load_text(name, call);
    const std::uint64_t kind = std::min<std::uint64_t>(mode / 4, 2);
    if (text == ":tt") {
        return static_cast<std::int64_t>(kind) + 1;
    }
    if (text == ":semihosting-features") {
        state_.features_read = 0;
        return features_handle;
    }
    constexpr std::array<std::uint32_t, 3> flags{0, flag::create | flag::truncate,
                                                 flag::create | flag::append};
    const std::uint32_t one_way = kind == 0 ? 0 : flag::write_only;
    const std::uint32_t access = (mode & 2) != 0 ? flag::read_write : one_way;
    const std::int64_t descriptor =
        system_call(linux_call::open, {working_folder, name, flags.at(kind) | access, 0644}, call);
    return descriptor < 0 ? -1 : descriptor + 1;
}

std::uint64_t Board::write_console(std::uint64_t address, std::uint64_t size,
                                   std::uint32_t descriptor, Call& call) {
    std::string text(std::min(size, longest_text), '\0');
    if (!call.memory.read(VirtualAddress(address), std::as_writable_bytes(std::span(text)))) {
        call.cpu.idle_time += time_to_copy(text.size());
        return 0;
    }
    print(text, call, descriptor);
    return text.size();
}

std::uint64_t Board::read_console(std::uint64_t address, std::uint64_t size, Call& call) {
    const std::span text =
        std::span(*console_input_).first(state_.arrived).subspan(state_.received);
    const std::span taken = text.first(std::min<std::uint64_t>(text.size(), size));
    if (!call.memory.write(VirtualAddress(address), std::as_bytes(taken))) {
        return 0;
    }
    state_.received += taken.size();
    update_uart_line();
    return taken.size();
}

/// Gives -1 for an error, which it keeps.
std::int64_t Board::system_call(std::uint32_t number, std::array<std::uint64_t, 4> arguments,
                                Call& call) {
    CpuState cpu = call.cpu;
    std::ranges::copy(arguments, &cpu.registers[os::first_argument]);
    cpu.registers[os::call_number] = number;
    os::Call inner{call.state, cpu, call.memory};
    const os::Result result = os::dispatch(inner);
    call.cpu.idle_time = cpu.idle_time;
    state_.last_error = result < 0 ? static_cast<std::int32_t>(-result) : state_.last_error;
    return std::max<os::Result>(result, -1);
}

} // namespace upset::sim::board
