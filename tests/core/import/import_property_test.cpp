// A table of known samples, however it is written, gives these samples or is refused.
#include "agent/common/util/text.h"
#include "tests/support/catch.h"
#include "tests/support/files.h"
#include "tests/support/samples.h"

#include <QByteArray>

using namespace latlab;
using namespace latlab::test;

namespace {

class TableWriter {
public:
    explicit TableWriter(Random& random) : m_random(random) {}

    [[nodiscard]] bool hasDecimals() const { return !m_decimalMark.empty(); }

    /// The samples are in hundredths of a microsecond.
    std::string write(const std::vector<std::int64_t>& samples) {
        std::vector<std::string> columns{"latency_us"};
        for (const char* other : {"note", "cpu", "time"}) {
            if (chance(2) && (m_hasTitles || other == std::string("note"))) {
                columns.insert(m_hasTitles && chance(2) ? columns.begin() : columns.end(), other);
            }
        }
        std::string text =
            pick({"", "", "Board 7, second try\n", "# made by a script\n\n", "Results\n\n"});
        text += m_hasTitles ? rowOf(columns) : "";
        for (std::size_t i = 0; i < samples.size(); ++i) {
            std::vector<std::string> cells;
            cells.reserve(columns.size());
            for (const std::string& column : columns) {
                cells.push_back(column == "note"   ? note()
                                : column == "cpu"  ? std::to_string(i % 2)
                                : column == "time" ? std::to_string(1000 + i)
                                                   : numberText(samples[i]));
            }
            text += rowOf(cells) + (chance(8) ? rowOf({"", ""}) : "");
        }
        text.resize(text.size() - (chance(4) ? 1 : 0));
        return join(split(text, '\n'), pick({"\n", "\r\n", "\r"}));
    }

private:
    bool chance(std::uint64_t oneIn) { return m_random() % oneIn == 0; }

    std::string pick(const std::vector<std::string>& choices) {
        return choices[m_random() % choices.size()];
    }

    /// After a number and a blank or a tab, and with no titles, "ms" can only be its unit.
    [[nodiscard]] std::string unitLikeNote() const {
        return trimmed(m_delimiter).empty() && !m_hasTitles ? "ok" : "ms";
    }

    std::string note() {
        return chance(m_noteRate)
                   ? pick({"usb plugged", "a,b", "a;5;b", "3.5\" disk", "\"quoted\" word",
                           "two\nlines", "x\n99999\n88888,y", "#2 try", "run 1 2 3", "a\tb|c",
                           "max", "=1+1", unitLikeNote(), "-", "n/a"})
                   : "";
    }

    [[nodiscard]] std::string numberText(std::int64_t hundredths) const {
        return std::to_string(hundredths / 100) +
               (m_decimalMark.empty()
                    ? ""
                    : m_decimalMark + std::to_string(100 + hundredths % 100).substr(1));
    }

    /// By RFC 4180, or as a careless script does, which leaves a quote inside a cell as it is.
    std::string rowOf(std::vector<std::string> cells) {
        while (m_isRagged && cells.size() > 1 && cells.back().empty()) {
            cells.pop_back();
        }
        for (std::string& cell : cells) {
            if (m_quotesAll || cell.find_first_of(m_delimiter + '\n') != std::string::npos ||
                cell.starts_with('"') || (contains(cell, "\"") && chance(2)) ||
                (m_delimiter == " " && contains(cell, "\t"))) {
                cell = '"' + join(split(cell, '"'), "\"\"") + '"';
            }
        }
        return join(cells, m_delimiter) + '\n';
    }

    Random& m_random;
    std::string m_delimiter = pick({",", ",", ";", "\t", "|", " "});
    bool m_hasTitles = !chance(4);
    bool m_quotesAll = chance(4);
    bool m_isRagged = chance(2);
    std::uint64_t m_noteRate = 1 + m_random() % 5;
    std::string m_decimalMark = pick({"", ".", ","});
};

} // namespace

TEST_CASE("a table gives its count and its maximum or is refused, however it is written") {
    Random random(21);
    constexpr int rounds = 3000;
    int refused = 0;
    for (int round = 0; round < rounds; ++round) {
        TableWriter writer(random);
        std::vector<std::int64_t> samples(1 + random() % 30);
        for (std::int64_t& sample : samples) {
            sample =
                static_cast<std::int64_t>(100 + random() % (random() % 8 == 0 ? 500'000 : 5000));
            sample -= writer.hasDecimals() ? 0 : sample % 100;
        }
        const std::string text = writer.write(samples);
        INFO(QByteArray::fromStdString(text)
                 .replace("\r", "<CR>")
                 .replace("\n", "<LF>")
                 .toStdString());
        try {
            const Moments total = imported(text, {.unitNs = 1000}).totalMoments();
            CHECK(std::tuple(total.samples, total.maxNs) ==
                  std::tuple(samples.size(), std::ranges::max(samples) * 10));
        } catch (const Failure& failure) {
            CHECK_THAT(failure.message, has(", line "));
            ++refused;
        }
    }
    CHECK(refused < rounds / 5);
}
