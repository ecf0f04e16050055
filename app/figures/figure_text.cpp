#include "app/figures/figure_text.h"

#include "agent/common/util/text.h"
#include "core/analysis/comparison_summary.h"
#include "core/analysis/test_summary.h"
#include "core/analysis/verdict.h"
#include "core/util/lists.h"

#include <map>
#include <set>

namespace latlab::app {
namespace {

constexpr std::array plotWords{"Histogram of the",
                               "Cumulative distribution (CDF) of the",
                               "Fraction of samples above each value (CCDF) of the",
                               "Maximum in each time slice of the",
                               "Box plot of the",
                               "Violin plot of the",
                               "Histogram of the",
                               "Schedule around one sample of the"};

/// A caption is for publishing, so it leaves out how the targets were reached.
std::string inProse(const std::string& conditions, std::span<const Run> runs) {
    QStringList parts = QString::fromStdString(conditions).split(" · ", Qt::SkipEmptyParts);
    for (const Run& run : runs) {
        parts.removeAll(QString::fromStdString(run.target));
        parts.removeAll(QString::fromStdString(fact(run.facts, "hostname")));
    }
    return parts.join(", ").toStdString();
}

std::string verdictWords(const Run& run) {
    const Judgement judgement = judgementOf(run);
    const std::string deadline = judgement.deadline
                                     ? "the " + exactTime(*judgement.deadline) + " deadline"
                                     : "the deadlines";
    return !run.hasDeadline() ? ""
           : judgement.verdict == Verdict::None
               ? "; no verdict on " + deadline
               : "; the run " + (verdictName(judgement.verdict) + (' ' + deadline)) +
                     judgement.allowed.clause();
}

std::string fullName(const FigureContent& content, const Curve& curve) {
    std::vector<std::string> parts{content.columnTitles[curve.column],
                                   content.rowTitles[curve.row]};
    std::erase_if(parts,
                  [&](const std::string& part) { return part.empty() || part == curve.name; });
    if (parts.empty() || !content.hasOneCurveInEachPanel() ||
        content.figure.rows == Figure::Facet::Curve ||
        content.figure.columns == Figure::Facet::Curve) {
        parts.push_back(curve.name);
    }
    return join(parts, ", ");
}

/// A warning begins with what it means for the result. The advice after that is not for a reader,
/// and can name the user.
std::vector<std::string> warningSentences(const FigureContent& content) {
    const std::vector<Warning> ofAll =
        content.isCompared() ? comparisonWarnings(content.runs) : std::vector<Warning>();
    std::vector<std::string> own;
    std::map<std::string, std::set<std::size_t>> runsWith;
    for (std::size_t i = 0; i < content.runs.size(); ++i) {
        std::vector<Warning> warnings = content.runs[i].warnings;
        for (const EvidenceGap& reason : judgementOf(content.runs[i]).reasons) {
            warnings.push_back({reason.id, reason.message});
        }
        for (const auto& [id, message] : warnings) {
            const std::string first = message.substr(0, (message + ' ').find(". ")) + '.';
            if (std::ranges::count(ofAll, id, &Warning::id) == 0) {
                own.insert(own.end(), runsWith.contains(first) ? 0 : 1, first);
                runsWith[first].insert(i);
            }
        }
    }
    std::vector<std::string> sentences = transformed(ofAll, &Warning::message);
    for (const std::string& sentence : own) {
        std::vector<std::string> names;
        for (const Curve& curve : content.curves) {
            if (runsWith[sentence].size() < content.runs.size() &&
                runsWith[sentence].contains(curve.position)) {
                names.push_back('"' + fullName(content, curve) + '"');
            }
        }
        sentences.push_back((names.empty() ? "" : "For " + fullList(names) + ": ") + sentence);
    }
    return sentences;
}

} // namespace

std::string captionText(const FigureContent& content) {
    const Figure& figure = content.figure;
    const Caption& caption = content.caption;
    const std::string timed = timedText(content.plotted->plan.test);
    std::vector<std::string> sentences{
        std::string(plotWords.at(static_cast<std::size_t>(figure.plot))) + ' ' +
        quantityOf(*content.plotted) + (timed.empty() ? "" : ", f" + timed.substr(1)) + '.'};
    if (figure.hasBoxes()) {
        sentences.emplace_back(figure.plot == Figure::Plot::Box
                                   ? "A box spans the quartiles."
                                   : "The width is the logarithm of the count.");
        sentences.emplace_back("The line goes from the minimum to the maximum (diamond), with "
                               "marks at the median and the 99th percentile.");
    } else if (content.isCompared() && figure.plot != Figure::Plot::Timeline) {
        sentences.emplace_back("A thin vertical line marks each maximum.");
    }
    const std::string conditions = inProse(caption.conditions, content.runs);
    sentences.push_back(conditions.empty() ? "" : "Conditions: " + conditions + '.');
    // A sentence on many runs would be harder to read than a verdict for each.
    const bool areMany = content.runs.size() > 2 || (content.isCompared() && figure.hasPanels());
    for (const Curve& curve : content.curves) {
        const std::string own = inProse(curve.entry.conditions, content.runs);
        sentences.push_back(fullName(content, curve) + ": " + curve.entry.statistics +
                            (areMany ? verdictWords(content.runs[curve.position]) : "") +
                            (own.empty() ? "" : " (" + own + ')') + '.');
    }
    for (const Caption::Entry& entry : content.leftOut) {
        sentences.push_back(entry.name + ": " + entry.statistics + '.');
    }
    sentences.push_back(areMany ? "" : caption.subtitle);
    std::ranges::copy(warningSentences(content), std::back_inserter(sentences));
    sentences.push_back(
        figure.reference != nullptr ? figure.reference->footnote(content.plotted->plan.test) : "");
    std::erase(sentences, "");
    return join(sentences, " ") + '\n';
}

TextTable statisticsOfCurves(const FigureContent& content) {
    const Nanoseconds unit = content.figure.unit.value_or(std::chrono::microseconds(1));
    TextTable table{{content.isCompared() ? "Run" : "Series", "Samples"}};
    for (const char* title : {"Min", "Mean", "Std. dev.", "Median", "99%", "99.9%", "Max"}) {
        table.front().push_back(title + (" (" + unitName(unit) + ')'));
    }
    const bool hasDeadline = std::ranges::any_of(content.runs, &Run::hasDeadline);
    table.front().insert(table.front().end(), hasDeadline ? 1 : 0, "Misses");
    const bool hasOverruns = std::ranges::any_of(content.curves, [&](const Curve& curve) {
        return statisticsOf(content.tallyOf(curve)).missedPeriods > 0U;
    });
    table.front().insert(table.front().end(), hasOverruns ? 1 : 0, "Overruns");
    const auto& threshold = content.figure.threshold;
    if (threshold) {
        table.front().push_back("Above " + shortTime(*threshold));
    }
    // A percentile is known to within 1%, so it gets no more than three digits.
    const auto number = [&](const auto& ns, int leastDecimals = 1) {
        const double value =
            static_cast<double>(ns.value_or(0)) / static_cast<double>(unit.count());
        const int decimals =
            value == 0 || unit.count() == 1
                ? 0
                : std::clamp(2 - static_cast<int>(std::floor(std::log10(std::abs(value)))),
                             leastDecimals, 9);
        return ns ? fixedText(value, decimals) : "";
    };
    for (const Curve& curve : content.curves) {
        const Statistics own = statisticsOf(content.tallyOf(curve));
        table.push_back({fullName(content, curve), std::to_string(own.samples), number(own.minNs),
                         number(own.meanNs), number(own.stddevNs), number(own.p50Ns, 0),
                         number(own.p99Ns, 0), number(own.p999Ns, 0),
                         (own.maxIsLowerBound ? "≥ " : "") + number(own.maxNs)});
        if (hasDeadline) {
            const auto misses =
                content.isCompared()
                    ? comparedMisses(content.runs, curve.position)
                    : missesOfSeries(content.isPartial() ? *content.figure.view.range
                                                         : content.runs.front(),
                                     curve.position);
            table.back().push_back(!misses ? ""
                                           : (misses->above.exact ? "" : "≥ ") +
                                                 std::to_string(misses->above.count));
        }
        table.back().insert(table.back().end(), hasOverruns ? 1 : 0,
                            own.missedPeriods ? std::to_string(*own.missedPeriods) : "");
        if (threshold) {
            const auto [count, exact] = countAbove(content.tallyOf(curve), threshold->count());
            table.back().push_back((exact ? "" : "≥ ") + std::to_string(count));
        }
    }
    return table;
}

} // namespace latlab::app
