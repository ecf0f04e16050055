// The raw samples that the lab exports, also after a spreadsheet has saved them again.
#include "agent/common/util/text.h"
#include "agent/common/verdict/evidence.h"
#include "core/import/format.h"
#include "core/import/table_rows.h"

namespace latlab {
namespace {

class OwnSamplesReader {
public:
    explicit OwnSamplesReader(ImportJob& job) : m_job(job) {}

    void read() {
        Lines& lines = m_job.lines;
        std::string titles;
        while (lines.next()) {
            if (!m_rows && contains(lines.text(), "latency_ns")) {
                titles = lines.text();
                m_delimiter = titles.at(titles.find_first_of(",;\t"));
                m_rows.emplace(lines, m_delimiter);
            } else if (m_rows && lines.text() != titles &&
                       m_rows->take(lines.text(), lines.number()) &&
                       !std::ranges::all_of(m_rows->cells(), &std::string_view::empty)) {
                takeRow(m_rows->cells());
            }
        }
        if (m_rows) {
            m_rows->requireClosed();
        }
        finish();
    }

private:
    struct Counted {
        SeriesInfo info;
        SampleCounter counter{};
    };

    void takeRow(const Fields& cells) {
        const auto number =
            cells.size() < 4 ? std::nullopt
                             : cellNumber(cells[3], m_delimiter == ';' && contains(cells[3], ","));
        if (!number) {
            m_job.lines.isOpen() ? m_job.lines.refuseCut("it ends inside a row")
                                 : m_job.lines.refuse("the row has no latency");
        }
        auto series = m_series.find(cells[1]);
        if (series == m_series.end()) {
            m_job.requireSeriesCount(m_series.size() + 1, maxSeries);
            SeriesInfo info{{},
                            printable(withoutApostrophe(cells[1]), 196),
                            "latency",
                            cells[2].empty() ? std::nullopt : std::optional(m_job.index(cells[2])),
                            {}};
            series = m_series.emplace(cells[1], Counted{info}).first;
        }
        series->second.counter.add(m_job.time(number->value, 1));
    }

    /// The name of a series that times another part of a cycle extends that of the main series.
    [[nodiscard]] std::string quantityOf(const std::string& name) const {
        for (std::size_t end = name.find(' '); end != std::string::npos;
             end = name.find(' ', end + 1)) {
            std::string rest = name.substr(end + 1);
            if (m_series.contains(name.substr(0, end)) && !rest.starts_with('(')) {
                std::ranges::replace_if(
                    rest, [](char c) { return c == ' ' || c == '-'; }, '_');
                return rest == "response" ? responseTimeQuantity : rest;
            }
        }
        return "latency";
    }

    void finish() {
        if (m_series.empty()) {
            return;
        }
        RunDraft draft("Latency Lab raw samples", unknownTest);
        for (const auto& [name, series] : m_series) {
            SeriesInfo& info = draft.series.emplace_back(series.counter.draft(1)).info =
                series.info;
            info.quantity = quantityOf(name);
        }
        std::ranges::stable_sort(draft.series, {}, [](const SeriesDraft& one) {
            return std::pair(one.info.quantity != "latency", one.info.cpu);
        });
        m_job.add(std::move(draft));
    }

    ImportJob& m_job;
    char m_delimiter = ',';
    std::optional<RowSplitter> m_rows;
    std::map<std::string, Counted, std::less<>> m_series;
};

const Registered<TextFormat> labSamples({"Latency Lab's raw samples",
                                         R"(^\W*time_ns"?[,;\t]\W*series\W+cpu\W+latency_ns\W*$)",
                                         readWith<OwnSamplesReader>, TextFormat::Rank::Own});

} // namespace
} // namespace latlab
