// Which bits of the architectural registers differ from what the program has written to them.
#pragma once

#include "sim/exec/context.hpp"

#include <functional>

namespace upset::sim {

class RegisterErrors final : public RegisterObserver {
public:
    RegisterErrors(Context& context, std::function<void()> on_misuse)
        : context_(context), on_misuse_(std::move(on_misuse)) {}
    ~RegisterErrors() override {
        if (context_.register_observer == this) {
            context_.register_observer = nullptr;
            context_.watched_registers = 0;
        }
    }
    RegisterErrors(const RegisterErrors&) = delete;
    RegisterErrors& operator=(const RegisterErrors&) = delete;

    [[nodiscard]] bool are_none() const { return wrong_ == 0; }

    void invert(Register index, std::uint64_t bits) {
        set(index, ((wrong_ >> index & 1) != 0 ? errors_.at(index) : 0) ^ bits);
    }
    /// To be called when a forcing has changed. Only then does translated code pay for watching.
    void update() {
        context_.register_observer = this;
        context_.watched_registers = wrong_ | context_.forced_registers;
    }

    void used(RegisterSet read, RegisterSet written) override {
        if ((read & wrong_) != 0) {
            on_misuse_();
        }
        wrong_ &= ~written;
        update();
    }
    void register_forced(Register index, std::uint64_t error) override { set(index, error); }
    void pc_forced() override { on_misuse_(); }

private:
    void set(Register index, std::uint64_t error) {
        errors_.at(index) = error;
        wrong_ &= ~(RegisterSet{1} << index);
        wrong_ |= error != 0 ? RegisterSet{1} << index : 0;
        update();
    }

    Context& context_;
    std::function<void()> on_misuse_;
    RegisterSet wrong_ = 0;
    std::array<std::uint64_t, register_count> errors_{};
};

} // namespace upset::sim
