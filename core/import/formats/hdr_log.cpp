// HdrHistogram's interval log (.hlog). Each row ends with a whole histogram, compressed and in
// Base64. The rows of one tag add up to a series, and each tag is a run.
#include "agent/common/util/text.h"
#include "core/import/format.h"

#include <bit>
#include <cmath>
#include <zlib.h>

namespace latlab {
namespace {

/// Reads the big-endian numbers of an encoded histogram.
class HdrBytes {
public:
    explicit HdrBytes(std::string_view bytes) : m_bytes(bytes) {}

    [[nodiscard]] std::string_view rest() const { return m_bytes; }

    std::uint64_t take(std::size_t size) {
        if (m_bytes.size() < size) {
            throw std::invalid_argument("it is too short");
        }
        std::uint64_t value = 0;
        for (const char byte : m_bytes.substr(0, size)) {
            value = value << 8U | static_cast<unsigned char>(byte);
        }
        m_bytes.remove_prefix(size);
        return value;
    }

    /// ZigZag over LEB128, whose ninth byte has all eight bits.
    std::int64_t takeVariable() {
        std::uint64_t value = 0;
        for (unsigned shift = 0;; shift += 7) {
            const std::uint64_t byte = take(1);
            value |= (shift == 56 ? byte : byte & 0x7fU) << shift;
            if (shift == 56 || byte < 0x80) {
                return static_cast<std::int64_t>((value >> 1U) ^ (0 - (value & 1U)));
            }
        }
    }

private:
    std::string_view m_bytes;
};

/// In the log's own unit, by their lower edges.
using HdrBins = std::map<std::int64_t, Bin>;

class HdrDecoder {
public:
    void addTo(HdrBins& bins, std::string_view base64) {
        const auto packed = QByteArray::fromBase64Encoding(
            QByteArray(base64.data(), std::ssize(base64)), QByteArray::AbortOnBase64DecodingErrors);
        const std::string bytes = packed.decoded.toStdString();
        HdrBytes outer(bytes);
        if (outer.take(4) >> 8U != cookieFamily) {
            throw std::invalid_argument("it is not a histogram of whole numbers");
        }
        outer.take(4);
        uLongf size = m_buffer.size();
        if (uncompress(reinterpret_cast<Bytef*>(m_buffer.data()), &size,
                       reinterpret_cast<const Bytef*>(outer.rest().data()),
                       outer.rest().size()) != Z_OK) {
            throw std::invalid_argument("its compressed part is damaged, or holds more than 8 MiB");
        }
        addCounts(bins, HdrBytes({m_buffer.data(), size}));
    }

private:
    static constexpr std::uint64_t cookieFamily = 0x1c8493;

    /// The last byte of a cookie has the size of a count, and then the version of the encoding.
    static void addCounts(HdrBins& bins, HdrBytes bytes) {
        const std::uint64_t cookie = bytes.take(4);
        const std::uint64_t kind = cookie & 0xfU;
        const std::size_t countSize = cookie >> 4U & 0xfU;
        const bool isFirstVersion = kind == 8;
        const bool isVariable = kind == 3;
        bytes.take(isFirstVersion ? 0 : 8); // the length and the offset of the indexes
        const std::uint64_t digits = bytes.take(4);
        const std::uint64_t lowest = bytes.take(8);
        bytes.take(8); // the highest value that it could have had
        bytes.take(8);
        if (cookie >> 8U != cookieFamily || digits > 5 || lowest == 0 ||
            (!isVariable && ((kind != 1 && !isFirstVersion) || countSize < 2 || countSize > 8))) {
            throw std::invalid_argument("its encoding is not known");
        }
        const int unitBits = static_cast<int>(std::bit_width(lowest)) - 1;
        const int halfBits =
            std::max(static_cast<int>(std::ceil(std::log2(10.0) * static_cast<double>(digits))), 0);
        const std::int64_t half = std::int64_t{1} << halfBits;
        for (std::int64_t index = 0; !bytes.rest().empty(); ++index) {
            const std::int64_t count = isVariable
                                           ? bytes.takeVariable()
                                           : static_cast<std::int64_t>(bytes.take(countSize));
            const std::int64_t shift = std::max<std::int64_t>(index / half - 1, 0) + unitBits;
            if (count < -(half << 6) || count > 1'000'000'000'000 ||
                (count > 0 && shift + halfBits > 50)) {
                throw std::invalid_argument("it has an impossible count or value");
            }
            if (count < 0) { // a run of empty buckets
                index += -count - 1;
            } else if (count > 0) {
                const std::int64_t lower = (index < half ? index : index % half + half) << shift;
                Bin& bin = bins.try_emplace(lower, Bin{lower, lower, 0}).first->second;
                bin.upperNs = std::max(bin.upperNs, lower + (std::int64_t{1} << shift));
                bin.count = std::min<std::uint64_t>(bin.count + count, std::uint64_t{1} << 60U);
            }
        }
    }

    /// Several times what the largest histograms in use take.
    std::vector<char> m_buffer = std::vector<char>(std::size_t{1} << 23U);
};

struct HdrSeries {
    HdrBins bins;
    double seconds = 0;
};

void addHdrRun(ImportJob& job, RunDraft draft, const std::string& tag, const HdrSeries& log,
               std::optional<std::int64_t> statedNs) {
    SeriesDraft series{.line = job.lines.number(), .overflow = 0};
    for (const auto& [lower, bin] : log.bins) {
        series.bins.push_back(bin);
    }
    if (!series.bins.empty()) { // as HdrHistogram itself reports them
        series.minNs = series.bins.front().lowerNs;
        series.maxNs = series.bins.back().upperNs - 1;
    }
    job.scale(series, job.requiredUnit(statedNs, draft,
                                       "HdrHistogram's log does not state the unit of its "
                                       "histograms; their largest value is " +
                                           std::to_string(series.maxNs.value_or(0))));
    series.info.name = tag.empty() ? "Samples" : tag;
    draft.run.elapsedNs = static_cast<std::int64_t>(std::clamp(log.seconds, 0.0, 1e9) * 1e9);
    draft.series.push_back(std::move(series));
    job.add(std::move(draft));
}

void readHdrLog(ImportJob& job) {
    HdrDecoder decoder;
    std::map<std::string, HdrSeries> tags;
    std::optional<std::int64_t> statedNs;
    std::string start;
    while (job.lines.next()) {
        const std::string_view line = job.lines.text();
        const Fields fields = fieldsOf(line);
        if (fields.empty() || fields[0].starts_with('#')) {
            statedNs = contains(line, "jHiccup") ? 1 : statedNs;
            start = start.empty() ? captures(line, R"(StartTime: ([\d.]+))").value(1).toStdString()
                                  : start;
            continue;
        }
        const bool isTagged = fields[0].starts_with("Tag=");
        if (!isTagged && !plainNumber(fields[0])) {
            continue;
        }
        if (!fields.back().starts_with("HIST") && !fields.back().starts_with("DHIS")) {
            if (tags.empty() && !job.lines.isOpen()) {
                continue; // text above the log
            }
            job.lines.refuseCut("a row of HdrHistogram's log lacks its histogram");
        }
        HdrSeries& series = tags[isTagged ? std::string(fields[0].substr(4, 60)) : ""];
        job.requireSeriesCount(tags.size());
        const std::size_t before = series.bins.size();
        try {
            decoder.addTo(series.bins, fields.back());
        } catch (const std::invalid_argument& error) {
            job.lines.refuse(std::string("this row of HdrHistogram's log cannot be decoded: ") +
                             error.what());
        }
        job.countBins(series.bins.size() - before);
        if (fields.size() == (isTagged ? 5U : 4U)) {
            series.seconds += job.number(fields[fields.size() - 3]);
        }
    }
    for (const auto& [tag, series] : tags) {
        RunDraft draft("HdrHistogram log", unknownTest);
        draft.noteStart(start);
        addHdrRun(job, std::move(draft), tag, series, statedNs);
    }
}

const Registered<TextFormat> hdrLog(
    {"HdrHistogram's interval logs",
     R"(#\[Histogram log format|Interval_Compressed_Histogram|[\d"][,;\t]"?HIST[A-Za-z\d+/]{4})",
     readHdrLog});

} // namespace
} // namespace latlab
