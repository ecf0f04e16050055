#include "core/util/log.h"
#include "tests/support/catch_runner.h"

#include <QCoreApplication>

int main(int argc, char** argv) {
    const QCoreApplication application(argc, argv);
    latlab::startLog(false);
    return latlab::test::runTests(argc, argv);
}
