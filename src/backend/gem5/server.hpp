// One gem5 process in its sandbox, and the talk with driver/session.py inside it.
#pragma once

#include "common/descriptor.hpp"

#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <stop_token>
#include <string>
#include <sys/types.h>

namespace upset::gem5 {

using Json = nlohmann::json;

struct Record {
    Json fields;
    std::map<std::string, std::string> blobs;
};

struct Launch {
    std::string binary;
    Json job;          ///< the preset, or the user's script
    std::string input; ///< the guest's stdin
    std::stop_token stop;
};

/// It must not outlive the thread that made it, as the sandbox ends with that thread.
class Server {
public:
    /// Waits until gem5 has built the system. Throws InputError if it cannot.
    explicit Server(const Launch& launch);

    [[nodiscard]] const Json& description() const { return description_; }

    void send(const Json& request);
    /// Throws campaign::Interrupted after a stop request.
    Record receive();

private:
    class Child {
    public:
        Child() = default;
        Child(const Child&) = delete;
        Child& operator=(const Child&) = delete;
        ~Child();

        pid_t id = 0;
    };

    void start(const Launch& launch);
    void read_more();
    std::string take(std::size_t size);

    std::stop_token stop_;
    Descriptor log_;
    std::optional<Descriptor> channel_;
    Child child_;
    std::string unread_;
    Json description_;
};

} // namespace upset::gem5
