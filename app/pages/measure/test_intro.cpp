#include "app/pages/measure/test_intro.h"

#include "agent/common/catalog/availability.h"
#include "agent/common/catalog/catalog.h"
#include "app/widgets/parts.h"
#include "app/widgets/theme.h"
#include "core/analysis/test_summary.h"

#include <QPainter>

namespace latlab::app {

/// A time line with the test's events on it, and a bracket over the span that is measured.
class TestIntro::Diagram : public QWidget {
public:
    Diagram() { setFixedHeight(fontMetrics().height() * 8); }

    void showTimedPath(const TimedPath& timed) {
        m_timed = timed;
        update();
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        const Theme theme = Theme::current();
        std::vector<std::string> moments = m_timed.between;
        moments.insert(moments.begin(), m_timed.from);
        moments.push_back(m_timed.to);
        const double cell = width() / static_cast<double>(moments.size());
        const double line = fontMetrics().height();
        const double axisY = line * 3.2;
        const QRectF timed(cell / 2, line * 1.7, width() - cell, axisY - line * 1.7);
        const QFont bold = boldFont(font());

        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.fillRect(timed, withAlpha(theme.accent, 30));
        painter.setPen(QPen(theme.muted, 1.5));
        painter.drawLine(QPointF(8, axisY), QPointF(width() - 8, axisY));
        painter.drawPolyline(QPolygonF(
            {{width() - 15.0, axisY - 4}, {width() - 8.0, axisY}, {width() - 15.0, axisY + 4}}));
        painter.drawText(QRectF(0, axisY - line - 5, width() - 8, line), Qt::AlignRight, "time");
        painter.setPen(QPen(theme.accent, 2));
        painter.drawPolyline(QPolygonF(
            {timed.bottomLeft(), timed.topLeft(), timed.topRight(), timed.bottomRight()}));
        painter.setFont(bold);
        painter.drawText(QRectF(0, 0, width(), line * 1.5), Qt::AlignCenter,
                         "One sample: the " + qs(m_timed.quantity));
        for (std::size_t i = 0; i < moments.size(); ++i) {
            const bool isEnd = i == 0 || i + 1 == moments.size();
            const double left = cell * static_cast<double>(i);
            painter.setPen(QPen(isEnd ? theme.accent : theme.muted, 1.5));
            painter.setBrush(isEnd ? theme.accent : theme.card);
            painter.drawEllipse(QPointF(left + cell / 2, axisY), isEnd ? 5 : 4, isEnd ? 5 : 4);
            painter.setPen(isEnd ? theme.text : theme.muted);
            painter.setFont(isEnd ? bold : font());
            painter.drawText(QRectF(left + 6, axisY + 12, cell - 12, line * 4),
                             Qt::AlignHCenter | Qt::TextWordWrap,
                             qs((i == 0  ? "From "
                                 : isEnd ? "to "
                                         : "") +
                                moments[i]));
        }
    }

private:
    TimedPath m_timed;
};

TestIntro::TestIntro() : m_diagram(new Diagram), m_code(new CodeBlock) {
    setObjectName("intro");
    setProperty("role", "card");
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred); // its margins follow its width
    m_diagram->setObjectName("diagram");
    for (QLabel* label : {m_title, m_help, m_next}) {
        label->setAlignment(Qt::AlignHCenter);
    }
    m_title->setWordWrap(true);
    makeColumn(this, 20, 14,
               {Stretch{2}, m_title, m_help, m_diagram, m_code, m_next, Stretch{3}, m_lackingTitle,
                m_lacking});
}

void TestIntro::resizeEvent(QResizeEvent* /*event*/) {
    const int side = std::max((width() - fontMetrics().averageCharWidth() * 112) / 2, 20);
    layout()->setContentsMargins(side, 20, side, 20);
}

void TestIntro::showTest(const TestDescription& test, const QString& targetName,
                         const Facts& facts) {
    m_title->setText(test.traits.isDefault ? "How late does " + targetName + " wake up?"
                                           : qs(test.label) + " on " + targetName);
    m_help->setText(qs(test.help));
    m_diagram->showTimedPath(test.timed);
    m_diagram->setAccessibleName(qs(timedText(test.name)));
    const std::vector<std::string> probing{
        "#include \"latlab_probe.h\"", "struct latlab_probe probe;",
        "latlab_probe_open(&probe, \"control\", period_ns); // before the loop",
        "latlab_probe_begin(&probe, &due); // on waking",
        "latlab_probe_end(&probe); // when the work is done"};
    m_code->showLines(test.traits.sampling == Sampling::Probed ? probing
                                                               : std::vector<std::string>());
    const auto reason = whyUnavailable(test.name, facts);
    m_next->setText(
        reason ? qs(reason->message + ' ' + reason->fix)
               : "Press Start to measure, or open the Guide to tune the target step by step.\n"
                 "New to real-time Linux? Begin with the course on the Learn page.");
    setRole(m_next, reason ? "bad" : "muted");
    FactList::Lines lacking;
    for (const TestDescription& other : allTests()) {
        if (const auto why = whyUnavailable(other.name, facts); why && &other != &test) {
            lacking.emplace_back(other.label, why->message + ' ' + why->fix);
        }
    }
    m_lacking->showLines(lacking);
    m_lackingTitle->setVisible(!lacking.empty());
}

} // namespace latlab::app
