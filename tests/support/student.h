// Takes the steps of lessons without a window.
#pragma once

#include "core/learn/tutor.h"
#include "tests/support/catch.h"
#include "tests/support/scratch.h"

namespace latlab::test {

struct Student {
    explicit Student(const Target& where = {}) : target(std::make_shared<Connection>(where)) {
        QObject::connect(target.get(), &Connection::asked, [this] {
            target->answer("yes");
        }); // a test's own board has a new host key
        tutor.load();
        REQUIRE(waitUntil([&] { return !tutor.course().lessons.empty(); }));
    }

    /// Returns once the step has ended.
    const StepRunner& attempt(const Lesson& lesson, std::size_t position, const Attempt& attempt) {
        tutor.carryOut(lesson, position, target, attempt);
        REQUIRE(waitUntil([&] { return !tutor.isBusy(); }, std::chrono::seconds(500)));
        return *tutor.runner();
    }

    DatabaseThread database{defaultDatabasePath()};
    TargetAccess access;
    Tutor tutor{access, database};
    std::shared_ptr<Connection> target;
};

} // namespace latlab::test
