// Opens the database without harming one that we do not understand, and explains SQLite's errors.
#pragma once

#include "agent/common/util/failure.h"
#include "core/store/schema.h"

#include <SQLiteCpp/SQLiteCpp.h>

namespace latlab {

/// Creates or migrates the file as needed. A file that cannot be written is opened for reading.
SQLite::Database openDatabase(const std::string& path, const Schema& schema = currentSchema());

/// A transaction that takes the write lock at its start, where waiting for it is safe.
struct WriteTransaction : SQLite::Transaction {
    explicit WriteTransaction(SQLite::Database& database)
        : SQLite::Transaction(database, SQLite::TransactionBehavior::IMMEDIATE) {}
};

/// For the exception being handled: the failure that it means for this database.
Failure currentDatabaseFailure(const std::string& path);

bool isReadOnly(SQLite::Database& database);

/// Shrinks the file by the pages that deletions have freed.
void returnFreeSpace(SQLite::Database& database);

} // namespace latlab
