// The stack that a Linux program starts with.
#include "common/error.hpp"
#include "sim/platform/loader.hpp"

#include <elf.h>

namespace upset::sim::os {
namespace {

constexpr std::uint64_t extension(char letter) {
    return std::uint64_t{1} << (letter - 'A');
}
constexpr std::uint64_t rv64gc = extension('I') | extension('M') | extension('A') | extension('F') |
                                 extension('D') | extension('C');

class Stack {
public:
    explicit Stack(UserMemory& memory) : memory_(memory) {}

    std::uint64_t push(std::span<const std::byte> bytes, std::uint64_t alignment) {
        top_ = (top_ - bytes.size()) & ~(alignment - 1);
        if (stack_top - top_ > stack_size / 4 || !memory_.write(VirtualAddress(top_), bytes)) {
            throw InputError("the program's arguments and environment pass Linux's limit of 2 MiB; "
                             "give it a file instead");
        }
        return top_;
    }

    std::uint64_t push(const std::string& text) {
        return push(std::as_bytes(std::span(text.c_str(), text.size() + 1)), 1);
    }

    /// The strings' addresses, then a null pointer. The first string lies lowest.
    std::vector<std::uint64_t> push(const std::vector<std::string>& strings) {
        std::vector<std::uint64_t> addresses(strings.size() + 1);
        for (std::size_t index = strings.size(); index-- > 0;) {
            addresses[index] = push(strings[index]);
        }
        return addresses;
    }

private:
    UserMemory& memory_;
    std::uint64_t top_ = stack_top - sizeof(std::uint64_t);
};

} // namespace

std::uint64_t write_initial_stack(Call& call, const Launch& launch, const LoadedAddresses& loaded) {
    Stack stack(call.memory);
    const std::uint64_t file_name = stack.push(launch.command.empty() ? "" : launch.command[0]);
    const std::vector<std::uint64_t> environment = stack.push(launch.environment);
    const std::vector<std::uint64_t> arguments = stack.push(launch.command);
    std::array<std::byte, 16> random{};
    call.state.draw_random(random);

    const std::vector<std::array<std::uint64_t, 2>> auxiliary{
        {AT_HWCAP, rv64gc},
        {AT_PAGESZ, page_size},
        {AT_CLKTCK, ticks_per_second},
        {AT_PHDR, loaded.headers},
        {AT_PHENT, sizeof(Elf64_Phdr)},
        {AT_PHNUM, loaded.header_count},
        {AT_BASE, loaded.loader},
        {AT_FLAGS, 0},
        {AT_ENTRY, loaded.entry},
        {AT_UID, user_id},
        {AT_EUID, user_id},
        {AT_GID, user_id},
        {AT_EGID, user_id},
        {AT_SECURE, 0},
        {AT_RANDOM, stack.push(random, 16)},
        {AT_EXECFN, file_name},
        {AT_NULL, 0},
    };
    std::vector<std::uint64_t> words{launch.command.size()};
    std::ranges::copy(arguments, std::back_inserter(words));
    std::ranges::copy(environment, std::back_inserter(words));
    for (const auto& pair : auxiliary) {
        std::ranges::copy(pair, std::back_inserter(words));
    }
    return stack.push(std::as_bytes(std::span(words)), 16);
}

} // namespace upset::sim::os
