// Owns a file descriptor of the host.
#pragma once

#include <unistd.h>

namespace upset {

class Descriptor {
public:
    /// Takes the -1 of a call that has failed, too.
    explicit Descriptor(int number) : number_(number) {}
    ~Descriptor() {
        if (number_ >= 0) {
            close(number_);
        }
    }
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;

    [[nodiscard]] int number() const { return number_; }

private:
    int number_;
};

} // namespace upset
