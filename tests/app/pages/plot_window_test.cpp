// A plot is painted only when its picture changes.
#include "app/plots/histogram_plot.h"
#include "tests/support/catch.h"
#include "tests/support/samples.h"
#include "tests/support/scratch.h"

using namespace latlab;
using namespace latlab::test;

namespace {

class CountingPlot : public app::HistogramPlot {
public:
    bool paintsFor(const Run& run) {
        m_painted = false;
        showRun(std::make_shared<Run>(run), {run.series.size()});
        idleFor(std::chrono::milliseconds(50));
        return m_painted;
    }

protected:
    void paintEvent(QPaintEvent* event) override {
        m_painted = true;
        HistogramPlot::paintEvent(event);
    }

private:
    bool m_painted = false;
};

} // namespace

TEST_CASE("a plot is painted again only if an update moves a pixel") {
    Run run = emptyRun(1);
    Tally& tally = run.series[0].tally;
    tally = tallyOf(std::vector<std::int64_t>(1'000'000, 10'000));
    tally.add(50'000, 0);
    CountingPlot plot;
    plot.resize(600, 400);
    plot.show();
    REQUIRE(plot.paintsFor(run));
    plot.paintsFor(run); // its first layout may move the labels
    tally.add(10'000, 0);
    CHECK_FALSE(plot.paintsFor(run));
    tally.add(30'000, 0);
    CHECK(plot.paintsFor(run));
    tally.add(50'100, 0); // only the maximum's label changes
    CHECK(plot.paintsFor(run));
    run.deadline = std::chrono::microseconds(40);
    CHECK(plot.paintsFor(run));
}
