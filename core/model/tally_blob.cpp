#include "core/model/tally_blob.h"

#include <QCborStreamReader>
#include <QCborStreamWriter>
#include <stdexcept>

namespace latlab {
namespace {

constexpr std::size_t headerSize = 10;
constexpr std::size_t unknownSize = 4; ///< Not a multiple of a bin's three, so it is detectable.
constexpr std::int64_t maxEdgeNs = std::int64_t{1} << 61U;

void require(bool condition) {
    if (!condition) {
        throw std::invalid_argument("a stored histogram is invalid");
    }
}

bool isSound(std::int64_t ns) {
    return ns >= -maxEdgeNs && ns <= maxEdgeNs;
}

std::vector<std::int64_t> integersIn(std::string_view bytes) {
    QCborStreamReader reader(bytes.data(), std::ssize(bytes));
    require(reader.isArray() && reader.enterContainer());
    std::vector<std::int64_t> integers;
    while (reader.hasNext() && reader.isInteger()) {
        integers.push_back(reader.toInteger());
        reader.next();
    }
    require(!reader.hasNext() && reader.lastError() == QCborError::NoError);
    return integers;
}

} // namespace

std::string packedTally(const Tally& tally) {
    const auto& [moments, histogram, unknown] = tally;
    const bool doubtful = unknown != UnknownFields();
    QByteArray blob;
    QCborStreamWriter writer(&blob);
    const auto write = [&](auto... values) { (writer.append(static_cast<qint64>(values)), ...); };
    writer.startArray(headerSize + 3 * histogram.bins.size() + (doubtful ? unknownSize : 0));
    write(moments.missedPeriods, moments.minNs, moments.maxNs, moments.maxAtNs, moments.sum.high,
          moments.sum.low, moments.sumOfSquares.high, moments.sumOfSquares.low, histogram.underflow,
          histogram.overflow);
    std::int64_t edgeNs = 0;
    for (const Bin& bin : histogram.bins) {
        write(bin.lowerNs - edgeNs, bin.upperNs - bin.lowerNs, bin.count);
        edgeNs = bin.upperNs;
    }
    if (doubtful) {
        write(unknown.flags, unknown.stepNs, unknown.scaleEndNs, 0);
    }
    writer.endArray();
    return blob.toStdString();
}

Tally unpackedTally(std::string_view bytes) {
    std::vector<std::int64_t> values = integersIn(bytes);
    UnknownFields unknown;
    if (values.size() >= headerSize + unknownSize && (values.size() - headerSize) % 3 == 1) {
        const std::size_t at = values.size() - unknownSize;
        unknown = {static_cast<unsigned>(values[at]), values[at + 1], values[at + 2]};
        require(unknown.stepNs > 0 && unknown.stepNs <= maxEdgeNs && isSound(unknown.scaleEndNs));
        values.resize(at);
    }
    require(values.size() >= headerSize && (values.size() - headerSize) % 3 == 0);
    const auto bits = [&](std::size_t i) { return static_cast<std::uint64_t>(values[i]); };
    Tally tally{
        {0, bits(0), values[1], values[2], values[3], {bits(4), bits(5)}, {bits(6), bits(7)}},
        {{}, bits(8), bits(9)},
        unknown};
    require(values[0] >= 0 && values[8] >= 0 && values[9] >= 0);
    double samples = static_cast<double>(values[8]) + static_cast<double>(values[9]);
    std::int64_t edgeNs = 0;
    for (std::size_t i = headerSize; i < values.size(); i += 3) {
        const std::int64_t gapNs = values[i];
        const std::int64_t widthNs = values[i + 1];
        require(gapNs >= (i == headerSize ? -maxEdgeNs : 0) && gapNs <= maxEdgeNs && widthNs > 0 &&
                widthNs <= maxEdgeNs && values[i + 2] > 0 && edgeNs <= maxEdgeNs);
        tally.histogram.bins.push_back({edgeNs + gapNs, edgeNs + gapNs + widthNs, bits(i + 2)});
        edgeNs += gapNs + widthNs;
        samples += static_cast<double>(values[i + 2]);
    }
    tally.moments.samples = tally.histogram.count();
    const Moments& moments = tally.moments;
    require(samples < 0x1p53 && isSound(edgeNs)); // so that a thousand series can be added up
    require(samples > 0
                ? moments.minNs <= moments.maxNs && isSound(moments.minNs) && isSound(moments.maxNs)
                : moments.minNs == Moments().minNs && moments.maxNs == Moments().maxNs);
    return tally;
}

} // namespace latlab
