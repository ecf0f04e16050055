#include "tests/support/files.h"

#include "tests/support/process.h"
#include "tests/support/scratch.h"

#include <QString>
#include <QTemporaryFile>

namespace latlab::test {

std::string dataPath(const std::string& name) {
    return LATLAB_SOURCE_DIR "/tests/data/" + name;
}

std::string dataFile(const std::string& name) {
    return readFile(dataPath(name));
}

std::string gzipped(const std::string& bytes) {
    QTemporaryFile file;
    if (!file.open() || file.write(bytes.data(), std::ssize(bytes)) < 0 || !file.flush()) {
        throw std::runtime_error("cannot write a temporary file");
    }
    return execute({"gzip", "-c", file.fileName().toStdString()}).output;
}

Run imported(const std::string& bytes, const ImportOptions& options) {
    const std::vector<WholeRun> runs = importRuns(textSource("file", bytes), options);
    if (runs.size() != 1) {
        throw std::runtime_error("the file has " + std::to_string(runs.size()) + " runs");
    }
    return runs.front().run;
}

bool warns(const Run& run, const std::string& id) {
    return std::ranges::count(run.warnings, id, &Warning::id) > 0;
}

std::string corpusFolder() {
    return qEnvironmentVariable("LATLAB_CORPUS", LATLAB_SOURCE_DIR "/../shared/corpus")
        .toStdString();
}

} // namespace latlab::test
