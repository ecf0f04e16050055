#include "tests/support/paper_runs.h"

#include "core/store/database_thread.h"
#include "tests/support/process.h"
#include "tests/support/samples.h"
#include "tests/support/stores.h"
#include <QXmlStreamReader>

namespace latlab::test {

void storePaperRuns() {
    Stores store(defaultDatabasePath());
    Random random(1);
    for (std::int64_t number = 1; number <= 6; ++number) {
        Run run = emptyRun(2);
        run.deadline = std::chrono::microseconds(100);
        run.facts = {{"kernel_release", "6." + std::to_string((number + 1) / 2)}};
        Update update{.to = 1, .endNs = 1'000'000'000, .ending = Ending{}};
        update.events = {{0, Event::Kind::LoadOn, number % 2 == 1 ? "disk" : "memory", {}}};
        for (const std::int64_t maxNs : {std::int64_t{40'000}, number * 50'000}) {
            std::vector<std::int64_t> samples = randomSamples(random, 999, 5e3, 3e4);
            samples.push_back(maxNs);
            update.slices.push_back(tallyOf(samples));
        }
        store.append(store.createRun(run), {&update, 1});
    }
}

std::vector<PdfWord> wordsInPdf(const std::string& path) {
    QXmlStreamReader xml(
        QByteArray::fromStdString(execute({"pdftotext", "-bbox", path, "-"}).output));
    std::vector<PdfWord> words;
    for (int page = 0; !xml.atEnd();) {
        xml.readNext();
        page += xml.isStartElement() && xml.name() == u"page" ? 1 : 0;
        if (xml.isStartElement() && xml.name() == u"word") {
            const auto number = [box = xml.attributes()](const char* name) {
                return box.value(name).toDouble();
            };
            words.push_back({xml.readElementText().toStdString(), page, number("xMin"),
                             number("yMin"), number("xMax"), number("yMax")});
        }
    }
    return words;
}

std::string textOfPdf(const std::string& path, int page) {
    const std::string number = std::to_string(page);
    return QString::fromStdString(
               execute({"pdftotext", "-raw", "-f", number, "-l", number, path, "-"}).output)
        .simplified()
        .toStdString();
}

} // namespace latlab::test
