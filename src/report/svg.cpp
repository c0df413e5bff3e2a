// Stacked bars of the outcomes, by campaign and target. The page shows the same picture.
#include "report/formats.hpp"
#include "report/markup.hpp"
#include "report/overview.hpp"

#include <fmt/core.h>

#include <set>

namespace upset::report {
namespace {

constexpr double letter_width = 7; ///< enough for most, in a 12-pixel font
constexpr double line_height = 22;
constexpr double bar_height = 16;
constexpr double bar_length = 440;
constexpr double margin = 10;

class Picture {
public:
    explicit Picture(const Report& report) {
        for (const Summary& summary : report.campaigns) {
            for (const TargetSummary& target : summary.targets) {
                left_ = std::max(left_, width_of(target.plan.name) + (3 * margin));
            }
        }
        for (const Summary& summary : report.campaigns) {
            add_campaign(summary);
        }
        add_axis();
        add_legend();
    }

    [[nodiscard]] std::string text() const {
        return fmt::format(
            R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" )"
            R"(viewBox="0 0 {0} {1}" font-family="sans-serif" font-size="12" role="img">)"
            "\n<title>Outcomes by program and target</title>\n"
            R"(<rect width="{0}" height="{1}" fill="#fff"/>)"
            "\n{2}</svg>\n",
            right_ + margin, top_ + margin, body_);
    }

private:
    static double width_of(std::string_view words) {
        return letter_width * static_cast<double>(words.size());
    }
    [[nodiscard]] double place_of(double share) const { return left_ + (bar_length * share); }

    /// On the current line.
    void write(double x, std::string_view words, std::string_view attributes = {}) {
        body_ += fmt::format("<text x=\"{}\" y=\"{}\"{}>{}</text>\n", x, top_ + 12, attributes,
                             escaped(words));
        right_ = std::max(right_, x + width_of(words));
    }
    void fill(double x, double width, std::size_t outcome, const std::string& title) {
        body_ +=
            fmt::format("<rect x=\"{:.2f}\" y=\"{}\" width=\"{:.2f}\" height=\"{}\" "
                        "fill=\"{}\"><title>{}</title></rect>\n",
                        x, top_, width, bar_height, outcome_colours.at(outcome), escaped(title));
    }
    void stroke(const std::string& path) {
        // With a pale rim, which shows it on a dark bar.
        body_ += fmt::format(R"(<g fill="none"><path d="{0}" stroke="#fff" stroke-width="3" )"
                             R"(opacity="0.7"/><path d="{0}" stroke="#000"/></g>)"
                             "\n",
                             path);
    }

    void add_campaign(const Summary& summary) {
        write(margin, summary.label, " font-weight=\"bold\"");
        write(left_ + bar_length + margin,
              width_of(summary.label) > bar_length ? "" : heading_of(summary), " fill=\"#555\"");
        top_ += line_height;
        for (const std::string& warning : warnings_of(summary)) {
            write(margin, warning, " font-style=\"italic\"");
            top_ += line_height;
        }
        for (const TargetSummary& target : summary.targets) {
            write(left_ - margin, target.plan.name, " text-anchor=\"end\"");
            if (target.has_rates()) {
                add_bar(target);
            } else {
                write(left_, "no rates", " fill=\"#555\"");
            }
            top_ += line_height;
        }
    }

    static std::string heading_of(const Summary& summary) {
        return summary.vulnerability_name() +
               (summary.any_target(&TargetSummary::is_sampled)
                    ? fmt::format(" ({:.10g}% interval)", 100 * summary.confidence)
                    : "");
    }

    void add_bar(const TargetSummary& target) {
        double start = 0;
        // Masked runs come last, so that the failures of all bars start at 0.
        for (std::size_t step = 1; step <= target.rates.size(); ++step) {
            const std::size_t outcome = step % target.rates.size();
            if (const auto& rate = target.rates.at(outcome); rate && rate->value > 0) {
                fill(place_of(start), bar_length * rate->value, outcome,
                     fmt::format("{} {}", campaign::outcomes.at(outcome).name,
                                 to_string(target.cell(rate))));
                start += rate->value;
                outcomes_.insert(outcome);
            }
        }
        if (target.is_sampled()) {
            stroke(fmt::format("M{0:.2f} {2}v6m0-3H{1:.2f}m0-3v6", place_of(target.not_masked->low),
                               place_of(target.not_masked->high), top_ + 5));
        }
        write(left_ + bar_length + margin, to_string(target.cell(target.not_masked)));
    }

    void add_axis() {
        stroke(fmt::format("M{} {}h{}", left_, top_, bar_length));
        top_ += 5;
        for (int percent = 0; percent <= 100; percent += 25) {
            stroke(fmt::format("M{} {}v-5", place_of(percent / 100.0), top_));
            write(place_of(percent / 100.0), fmt::format("{}%", percent),
                  " text-anchor=\"middle\"");
        }
        top_ += line_height + 5;
    }

    void add_legend() {
        double x = left_;
        for (const std::size_t outcome : outcomes_) {
            const std::string name(campaign::outcomes.at(outcome).name);
            fill(x, bar_height, outcome, name);
            write(x + bar_height + 5, name);
            x += bar_height + width_of(name) + (2 * margin);
        }
        top_ += bar_height;
    }

    double left_ = 0; ///< of the bars
    double right_ = 0;
    double top_ = margin; ///< of the current line
    std::set<std::size_t> outcomes_;
    std::string body_;
};

} // namespace

std::string as_svg(const Report& report) {
    return Picture(report).text();
}

} // namespace upset::report
