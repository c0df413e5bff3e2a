// Answers GDB's requests about one machine.
#pragma once

#include "gdb/connection.hpp"
#include "gdb/debuggee.hpp"

namespace upset::gdb {

/// Until GDB detaches, kills the program or goes away. It gives no access to the host.
void serve(Connection& connection, Debuggee& debuggee);

} // namespace upset::gdb
