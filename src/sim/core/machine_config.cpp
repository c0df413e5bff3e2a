#include "sim/core/machine_config.hpp"

#include "common/error.hpp"
#include "common/numbers.hpp"
#include "sim/memory/line.hpp"
#include "sim/memory/tlb.hpp"
#include "sim/platform/board/setup.hpp"

#include <bit>
#include <fmt/format.h>

namespace upset::sim {
namespace {

constexpr std::uint64_t longest_latency = 10'000;
constexpr std::uint64_t least_memory = 16 << 20;
constexpr std::array<std::string_view, 3> model_names{"functional", "inorder", "o3"};

struct Figure {
    std::string key;
    std::uint64_t* value;
    std::uint64_t least;
    std::uint64_t most;
    bool is_power_of_two = false;
};

/// A register file needs one register more than the architectural ones.
void add_pipeline_figures(PipelineConfig& pipeline, std::vector<Figure>& figures) {
    constexpr std::array<const char*, unit_kinds> units{"int", "mul", "fp", "fpmul", "mem"};
    for (const Level level : cache_levels) {
        figures.push_back(
            {std::string(name_of(level)) + ".mshrs", &pipeline.miss_registers[level], 1, 256});
    }
    figures.insert(figures.end(),
                   {{"width", &pipeline.width, 1, widest_pipeline},
                    {"fetch.entries", &pipeline.fetch_entries, 1, 512},
                    {"rob.entries", &pipeline.reorder_entries, 1, 1024},
                    {"iq.entries", &pipeline.issue_entries, 1, 1024},
                    {"lq.entries", &pipeline.load_entries, 1, 1024},
                    {"sq.entries", &pipeline.store_entries, 1, 1024},
                    {"prf.int.entries", &pipeline.integer_registers, 33, 2048},
                    {"prf.fp.entries", &pipeline.float_registers, 33, 2048},
                    {"storesets.entries", &pipeline.store_set_entries, 1, 1 << 15, true}});
    for (std::size_t kind = 0; kind < unit_kinds; ++kind) {
        figures.push_back(
            {std::string("units.") + units.at(kind), &pipeline.units.at(kind), 1, 32});
    }
}

/// An instruction can reach two lines and two pages, and an engine may fetch it twice. The least
/// sizes keep one from displacing the other.
std::vector<Figure> figures_of(MachineConfig& config) {
    MemoryConfig& memory = config.memory;
    std::vector<Figure> figures{{"mem.size", &memory.size, least_memory, std::uint64_t{16} << 30}};
    if (!config.has_timing()) {
        return figures;
    }
    figures.push_back({"mem.latency", &memory.latency, 0, longest_latency});
    for (const Level level : cache_levels) {
        const std::string name(name_of(level));
        CacheConfig& cache = memory.caches[level];
        figures.push_back({name + ".size", &cache.size, 2 * line_size, 64 << 20});
        figures.push_back({name + ".ways", &cache.ways, 1, 256});
        figures.push_back({name + ".latency", &cache.latency, 0, longest_latency});
    }
    figures.push_back({"tlb.entries", &memory.tlb_entries, 2 * Tlb::ways, 1 << 16, true});
    figures.push_back({"tlb.latency", &memory.tlb_latency, 0, longest_latency});
    PredictorConfig& prediction = config.prediction;
    figures.push_back({"branch.local", &prediction.local_entries, 1, 1 << 16, true});
    figures.push_back({"branch.global", &prediction.global_entries, 1, 1 << 18, true});
    figures.push_back({"branch.targets", &prediction.targets, 1, 1 << 16, true});
    figures.push_back({"branch.returns", &prediction.returns, 1, 1024, true});
    if (config.has_pipeline()) {
        figures.push_back({"branch.gem5_defect", &prediction.mistakes_length, 0, 1});
        add_pipeline_figures(config.pipeline, figures);
    } else {
        figures.push_back({"branch.penalty", &config.misprediction_penalty, 0, 100});
    }
    return figures;
}

void set_figure(MachineConfig& config, const std::string& model, const std::string& key,
                const std::string& text) {
    const std::vector<Figure> figures = figures_of(config);
    const auto figure = std::ranges::find(figures, key, &Figure::key);
    if (figure == figures.end()) {
        std::vector<std::string> keys;
        std::ranges::transform(figures, std::back_inserter(keys), &Figure::key);
        throw InputError(fmt::format("the machine '{}' has no figure '{}'; it has {}", model, key,
                                     fmt::join(keys, ", ")));
    }
    *figure->value = key.ends_with(".size") ? parse_size(text, key) : parse_integer(text, key);
    if (*figure->value < figure->least || *figure->value > figure->most) {
        throw InputError(fmt::format("{} cannot be {}; give a value from {} to {}", key, text,
                                     figure->least, figure->most));
    }
    if (figure->is_power_of_two && !std::has_single_bit(*figure->value)) {
        throw InputError(fmt::format("{} cannot be {}; give a power of two", key, text));
    }
}

void check_shapes(const MemoryConfig& memory) {
    for (const Level level : cache_levels) {
        const CacheConfig& cache = memory.caches[level];
        const std::uint64_t set_size = cache.ways * line_size;
        if (cache.size % set_size != 0 || !std::has_single_bit(cache.size / set_size)) {
            throw InputError(fmt::format(
                "{0} cannot have {1} bytes in {2} ways; make {0}.size a power of two times {3} "
                "({0}.ways times the line size of {4})",
                name_of(level), cache.size, cache.ways, set_size, line_size));
        }
    }
    if (memory.size % page_size != 0) {
        throw InputError(
            fmt::format("mem.size cannot be {}; give a multiple of 4KiB", memory.size));
    }
}

} // namespace

MachineConfig MachineConfig::make(const std::string& model, const Figures& settings) {
    const auto* name = std::ranges::find(model_names, model);
    if (name == model_names.end()) {
        throw InputError(
            fmt::format("there is no machine '{}'; choose inorder, functional or o3", model));
    }
    MachineConfig config;
    config.model = static_cast<Model>(name - model_names.begin());
    config.memory.has_caches = config.model != Model::functional;
    for (const auto& [key, text] : settings) {
        set_figure(config, model, key, text);
    }
    check_shapes(config.memory);
    return config;
}

void MachineConfig::put_on(const board::Setup& setup) {
    isa = {.is_narrow = setup.is_narrow, .is_privileged = true};
    memory.size = std::max(setup.config.memory_end(), least_memory);
}

Figures MachineConfig::figures() const {
    MachineConfig copy = *this;
    Figures result{{"model", std::string(model_names.at(static_cast<std::size_t>(model)))}};
    for (const Figure& figure : figures_of(copy)) {
        result.emplace_back(figure.key, std::to_string(*figure.value));
    }
    return result;
}

std::string_view name_of(Level level) {
    constexpr std::array<std::string_view, 4> names{"l1i", "l1d", "l2", "mem"};
    return names.at(static_cast<std::size_t>(level));
}

} // namespace upset::sim
