// JSON in a column, compressed with zlib after its length.
#pragma once

#include "agent/common/wire/json.h"

#include <QByteArray>
#include <QtEndian>
#include <SQLiteCpp/Column.h>

namespace latlab {

inline std::string packedJson(const Json& json) {
    return qCompress(QByteArray::fromStdString(dumped(json))).toStdString();
}

inline Json unpackedJson(const SQLite::Column& column) {
    const auto* bytes = static_cast<const uchar*>(column.getBlob());
    if (column.getBytes() < 4 || qFromBigEndian<quint32>(bytes) > 4 * maxMessageBytes) {
        throw std::invalid_argument("a run's findings or spikes have an invalid length");
    }
    return parseBounded(qUncompress(bytes, column.getBytes()).toStdString());
}

} // namespace latlab
