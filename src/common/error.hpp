// The error for input that the user can put right.
#pragma once

#include <stdexcept>

namespace upset {

/// Its message is one line that names the cause and the remedy. It leads to exit status 2.
class InputError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

} // namespace upset
