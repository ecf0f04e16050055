// SQL statements with their parameters.
#pragma once

#include <SQLiteCpp/SQLiteCpp.h>
#include <chrono>
#include <optional>
#include <string_view>

namespace latlab {

/// A parameter that is stored as bytes, and not as text.
struct Blob {
    std::string_view bytes;
};

/// Values are copied to the parameters in order. An absent optional value is NULL.
class Query : public SQLite::Statement {
public:
    Query(SQLite::Database& database, const std::string& sql, const auto&... values)
        : SQLite::Statement(database, sql) {
        bindAll(values...);
    }

    void bindAll(const auto&... values) {
        [[maybe_unused]] int index = 0;
        (bindOne(++index, values), ...);
    }

    /// Executes the statement with these values, and leaves it ready for the next ones.
    void execWith(const auto&... values) {
        bindAll(values...);
        exec();
        reset();
    }

    /// A column of the current row, by its position or its name.
    std::int64_t integer(auto column) const { return getColumn(column).getInt64(); }
    std::string text(auto column) const { return getColumn(column).getString(); }

private:
    void bindOne(int index, const auto& value) { bind(index, value); }
    void bindOne(int index, std::chrono::nanoseconds time) { bind(index, time.count()); }
    void bindOne(int index, Blob blob) {
        bind(index, blob.bytes.data(), static_cast<int>(blob.bytes.size()));
    }
    template <typename T> void bindOne(int index, const std::optional<T>& value) {
        if (value) {
            bindOne(index, *value);
        } else {
            bind(index);
        }
    }
};

/// Executes a statement once. Returns the number of rows that it changed.
int executeSql(SQLite::Database& database, const std::string& sql, const auto&... values) {
    return Query(database, sql, values...).exec();
}

} // namespace latlab
