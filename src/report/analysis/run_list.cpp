// Packs the runs for the page's table.
#include "report/analysis/names.hpp"
#include "report/terminal.hpp"

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <zlib.h>

#include <future>
#include <utility>

namespace upset::report {
namespace {

/// A browser holds them all in memory.
constexpr std::uint64_t most_runs = 2'000'000;
constexpr std::size_t piece_bytes = 4 << 20;
constexpr std::size_t longest_faults = 300;

std::string pack(const std::string& text) {
    std::vector<Bytef> packed(compressBound(text.size()));
    uLongf size = packed.size();
    if (compress2(packed.data(), &size, reinterpret_cast<const Bytef*>(text.data()), text.size(),
                  Z_BEST_SPEED) != Z_OK) {
        throw std::bad_alloc();
    }
    // A browser needs no padding.
    namespace iterators = boost::archive::iterators;
    using Base64 = iterators::base64_from_binary<iterators::transform_width<const Bytef*, 6, 8>>;
    return {Base64(packed.data()), Base64(packed.data() + size)};
}

class RunLister : public Analysis {
public:
    explicit RunLister(const Summary& summary) : summary_(&summary) {}

    void add(const Run& run) override {
        if (list_.runs == most_runs) {
            return;
        }
        ++list_.runs;
        piece_.append(std::to_string(run.number)).append(1, '\t');
        piece_.append(context_of(run)).append(1, '\t');
        piece_.append(printable(run.faults.substr(0, longest_faults)));
        piece_.append(run.faults.size() > longest_faults ? "...\n" : "\n");
        if (piece_.size() >= piece_bytes) {
            collect();
            packing_ = std::async(std::launch::async, pack, std::exchange(piece_, {}));
        }
    }

    void finish(Summary& summary) override {
        collect();
        list_.pieces.push_back(pack(piece_));
        list_.contexts = pack(contexts_);
        summary.run_list = std::move(list_);
    }

private:
    const std::string& context_of(const Run& run) {
        const std::string cause = cause_of(run);
        const auto [number, is_new] =
            numbers_.try_emplace({run.holding.holder, run.reader, run.target, run.outcome, cause});
        if (is_new) {
            number->second = std::to_string(numbers_.size() - 1);
            for (const std::string& cell :
                 {summary_->targets[run.target].plan.name, std::string(name_of(run.outcome)), cause,
                  variable_of(run), function_of(run), line_of(run)}) {
                contexts_ += printable(cell) + '\t';
            }
            contexts_.back() = '\n';
        }
        return number->second;
    }

    void collect() {
        if (packing_.valid()) {
            list_.pieces.push_back(packing_.get());
        }
    }

    const Summary* summary_;
    std::map<std::tuple<const campaign::Holder*, const campaign::Place*, std::size_t,
                        campaign::Outcome, std::string>,
             std::string>
        numbers_;
    std::string contexts_;
    std::string piece_;
    std::future<std::string> packing_; ///< of the piece before, on another core
    RunList list_;
};

} // namespace

std::unique_ptr<Analysis> list_runs(const Inputs& inputs) {
    return inputs.wishes.lists_runs ? std::make_unique<RunLister>(inputs.summary) : nullptr;
}

} // namespace upset::report
