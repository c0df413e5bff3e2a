// FreeRTOS on one core, from V9 on.
#pragma once

#include "rtos/kernel.hpp"

namespace upset::rtos {

/// Throws InputError if the firmware lacks a variable or a type that every FreeRTOS has.
std::unique_ptr<Kernel> make_freertos(program::Variables& variables);

} // namespace upset::rtos
