#include "backend/gem5/subject.hpp"

#include "backend/gem5/log.hpp"
#include "campaign/digest.hpp"
#include "common/error.hpp"
#include "fault/episodes.hpp"

#include <csignal>
#include <filesystem>
#include <fmt/core.h>
#include <fstream>
#include <iostream>
#include <set>
#include <sstream>

namespace upset::gem5 {
namespace {

using campaign::Ending;

/// The cap on each file. It holds for gem5's own warnings and statistics too.
constexpr std::uint64_t golden_output_limit = std::uint64_t{512} << 20;
constexpr std::uint64_t output_slack = 16 << 20;
constexpr std::string_view output_prefix = "output:";

std::optional<program::Program> only_program(const Json& description) {
    const std::set<std::string> paths = description.at("programs");
    return paths.size() == 1 ? std::optional(program::Program::read(*paths.begin())) : std::nullopt;
}

std::uint64_t scaled(std::uint64_t value, double factor) {
    return static_cast<std::uint64_t>(std::min(static_cast<double>(value) * factor, 0x1p62));
}

std::string digest_file(const std::string& path) {
    std::ifstream file(path, std::ios::binary);
    std::string part(1 << 20, '\0');
    std::uint64_t digest = 0;
    while (file.read(part.data(), std::ssize(part)).gcount() > 0) {
        digest = campaign::digest(std::string_view(part).substr(0, file.gcount()), digest);
    }
    return campaign::digest_to_string(digest);
}

/// In the order of gem5/structure.hh.
campaign::Part part_numbered(std::uint64_t number) {
    using enum campaign::Part;
    return std::array{none, unused, architectural, in_flight, instructions, data}.at(number);
}

void read_outputs(Record& record, campaign::RunResult& result) {
    for (auto& [name, bytes] : record.blobs) {
        if (name.starts_with(output_prefix)) {
            result.outputs.push_back({name.substr(output_prefix.size()),
                                      std::make_shared<const std::string>(std::move(bytes))});
        }
    }
}

void read_exit(Record& record, campaign::RunResult& result) {
    const Json& exit = record.fields.at("exit");
    const std::string cause = exit.value("cause", "");
    result.epochs.end = record.fields.at("instructions");
    if (const auto signal = guest_signal_in("panic: " + cause)) {
        result.ending = Ending::signal;
        result.code = *signal;
        return;
    }
    result.code = exit.value("code", 0);
    read_outputs(record, result);
}

} // namespace

Subject::Subject(campaign::Workload workload, const Setup& setup)
    : workload_(std::move(workload)), launch_(plan_launch(workload_, setup)),
      server_(std::make_unique<Server>(launch_)),
      system_(server_->description(), only_program(server_->description())),
      first_tick_(server_->description().at("first_tick")),
      period_(server_->description().at("period")) {
    for (const std::string& name : workload_.detectors) {
        detectors_.emplace(system_.locate(name), name);
    }
    for (const std::string& name : workload_.correctors) {
        correctors_.emplace(system_.locate(name), name);
    }
}

Json Subject::request(std::string_view kind) const {
    Json request{{"kind", kind},
                 {"detectors", Json::array()},
                 {"correctors", Json::array()},
                 {"counters", workload_.counters},
                 {"max_instructions", workload_.max_instructions},
                 {"output_limit", golden_output_limit}};
    for (const auto& [address, name] : detectors_) {
        request["detectors"].push_back(address);
    }
    for (const auto& [address, name] : correctors_) {
        request["correctors"].push_back(address);
    }
    if (kind == "runs") {
        std::uint64_t size = 0;
        for (const campaign::Output& output : golden_->result.outputs) {
            size += output.bytes->size();
        }
        request["output_limit"] = scaled(size, workload_.timeout_factor) + output_slack;
        request["tick_limit"] = scaled(last_tick_ - first_tick_, workload_.timeout_factor) + 1;
    }
    return request;
}

campaign::RunResult Subject::result_of(Record& record) const {
    const Json& fields = record.fields;
    const Json& ending = fields.at("ending");
    const int status = fields.at("status");
    campaign::RunResult result;
    result.injected = !fields.at("injected_at").is_null();
    if (result.injected) {
        result.epochs.injection = fields.at("injected_at");
        result.epoch_cycles.injection = cycle_of(fields.at("injected_tick"));
        result.part = part_numbered(fields.at("part"));
    }
    if (!fields.at("corrector").is_null()) {
        result.corrector = correctors_.at(fields.at("corrector"));
        result.correction_latency =
            fields.at("corrected_at").get<std::uint64_t>() - result.epochs.injection.value_or(0);
    }
    if (fields.contains("exit")) {
        read_exit(record, result);
        if (workload_.counters && result.ending == Ending::exit) {
            result.counters = counters_in(record.blobs.at("statistics"), system_.counter_sources());
        }
    } else if (ending == "late") {
        result.ending = Ending::time_limit;
    } else if (status == -SIGXFSZ) {
        result.ending = Ending::output_limit;
    } else if (status == -SIGKILL || status == -SIGTERM) {
        throw std::runtime_error("the host has killed a run in gem5, perhaps for lack of memory");
    } else if (ending == "detector") {
        result.ending = Ending::detector;
        result.detector = detectors_.at(fields.at("detail"));
        result.pc = fields.at("detail");
        read_outputs(record, result);
    } else if (const auto signal = ending == "signal" ? fields.at("detail").get<int>()
                                                      : guest_signal_in(record.blobs.at("log"))) {
        result.ending = Ending::signal;
        result.code = *signal;
        if (!fields.at("pc").is_null()) {
            result.pc = fields.at("pc");
        }
    } else {
        result.ending = Ending::simulator_failure;
    }
    const bool has_place = result.ending == Ending::signal || result.ending == Ending::detector;
    if (has_place && result.injected && !fields.at("ended_at").is_null()) {
        result.epochs.end = fields.at("ended_at");
        result.latency = *result.epochs.end - *result.epochs.injection;
    }
    return result;
}

Record Subject::run_golden() {
    Json golden = request("golden");
    golden["stop_at_input"] = !workload_.stdin_file && server_->description().at("has_our_stdin");
    server_->send(golden);
    Record record = server_->receive();
    if (record.fields.at("ending") != "wants-input") {
        return record;
    }
    // Our own stdin is read only if the program asks for it, and then kept for every run.
    std::ostringstream input;
    input << std::cin.rdbuf();
    launch_.input = std::move(input).str();
    server_ = std::make_unique<Server>(launch_);
    golden["stop_at_input"] = false;
    server_->send(golden);
    return server_->receive();
}

void Subject::refuse_unfinished(const Record& record, const campaign::RunResult& result) const {
    const Json& ending = record.fields.at("ending");
    const std::string& log = record.blobs.at("log");
    if (ending == "endless") {
        throw InputError(fmt::format("the program has not ended after {} instructions; give it a "
                                     "smaller input, or raise --max-instructions",
                                     workload_.max_instructions));
    }
    if (const auto act = unconfined_act_in(log)) {
        throw InputError(fmt::format("on gem5 each run writes to a folder of its own, which cannot "
                                     "serve this program: {}",
                                     *act));
    }
    if (!result.corrector.empty()) {
        throw InputError(fmt::format("the program reaches '{}' without any fault; give --corrected "
                                     "a symbol that only a correction reaches",
                                     result.corrector));
    }
    std::string cause = complaint_in(log);
    if (ending == "asleep" || ending == "stalled") {
        cause = "it waits for ever";
    } else if (ending == "signal") {
        cause = fmt::format("it dies of signal {}", result.code);
    } else if (result.ending == Ending::detector) {
        cause = fmt::format("it reaches the detector '{}'", result.detector);
    } else if (result.ending == Ending::output_limit) {
        cause = "it passes the cap on output";
    } else if (!launch_.job.value("sysroot", "").empty()) {
        cause += "; gem5 24.0 loads no dynamic RISC-V program, and not every other, so link it "
                 "statically";
    }
    if (result.ending != Ending::exit) {
        throw InputError("the program fails in gem5 without any fault: " + cause);
    }
}

std::vector<campaign::InputDigest> Subject::digest_inputs(const Json& opened) const {
    const Json& description = server_->description();
    std::set<std::string> paths = description.at("programs");
    for (const std::string path : opened) {
        // The sandbox has its own.
        if (!path.starts_with("/proc/") && !path.starts_with("/dev/")) {
            paths.insert(path);
        }
    }
    if (launch_.job.contains("script")) {
        paths.insert(launch_.job.at("script").get<std::string>());
    }
    if (!description.at("checkpoint").is_null()) {
        paths.insert(description.at("checkpoint").get<std::string>() + "/m5.cpt");
    }
    std::vector<campaign::InputDigest> inputs{{"<gem5>", digest_file(description.at("binary"))}};
    for (const std::string& path : paths) {
        inputs.push_back({std::filesystem::absolute(path).lexically_normal().lexically_proximate(
                              std::filesystem::current_path()),
                          digest_file(path)});
    }
    if (!launch_.input.empty()) {
        inputs.push_back({"<stdin>", campaign::digest_to_string(campaign::digest(launch_.input))});
    }
    return inputs;
}

const campaign::GoldenRun& Subject::golden() {
    if (!golden_) {
        Record record = run_golden();
        campaign::RunResult result = result_of(record);
        refuse_unfinished(record, result);
        if (!run_again({{"kind", "slow"}}, result).second) {
            throw InputError("the output changes with the machine's timing alone, so harmless "
                             "faults would count as SDC; keep cycle counters, timers and races out "
                             "of it (times from system calls in SE mode do no harm)");
        }
        const Json& fields = record.fields;
        last_tick_ = fields.at("exit").at("tick");
        fields.at("lines").get_to(lines_read_);
        golden_ = {std::move(result), fields.at("instructions"),
                   std::max<std::uint64_t>(cycle_of(last_tick_), 1),
                   digest_inputs(fields.at("inputs"))};
    }
    return *golden_;
}

const std::vector<std::uint64_t>& Subject::lines_read() {
    golden();
    return lines_read_;
}

std::pair<Record, bool> Subject::run_again(const Json& study, const campaign::RunResult& golden) {
    Json fields = request(study.at("kind").get<std::string>());
    fields.update(study);
    server_->send(fields);
    Record record = server_->receive();
    const campaign::RunResult result = result_of(record);
    refuse_unfinished(record, result);
    const auto same = [](const campaign::Output& a, const campaign::Output& b) {
        return a.name == b.name && *a.bytes == *b.bytes;
    };
    return {std::move(record),
            result.code == golden.code && std::ranges::equal(result.outputs, golden.outputs, same)};
}

Json Subject::repeat_golden(const Json& study) {
    auto [record, is_same] = run_again(study, golden().result);
    if (!is_same || record.fields.at("exit").at("tick") != last_tick_) {
        throw InputError("two runs in gem5 differ without any fault; keep the program from the "
                         "host's changing files and devices");
    }
    return std::move(record.fields);
}

std::vector<Verdict> Subject::watch(const std::vector<std::string>& runs) {
    const Json findings = repeat_golden({{"kind", "watch"}, {"runs", runs}});
    std::vector<Verdict> verdicts;
    for (const Json& row : findings.at("verdicts")) {
        const auto [fired, is_live, part, injection, injection_tick, access, access_tick,
                    last_fork] = row.get<std::array<std::uint64_t, 8>>();
        Verdict& verdict = verdicts.emplace_back(
            Verdict{fired, last_fork, is_live != 0, part_numbered(part), {}, {}});
        if (injection != fault::never) {
            verdict.epochs.injection = injection;
            verdict.epoch_cycles.injection = cycle_of(injection_tick);
        }
        if (access != fault::never) {
            verdict.epochs.first_access = access;
            verdict.epoch_cycles.first_access = cycle_of(access_tick);
        }
    }
    return verdicts;
}

} // namespace upset::gem5
