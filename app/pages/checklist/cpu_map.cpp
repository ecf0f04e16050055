#include "app/pages/checklist/cpu_map.h"

#include "app/widgets/theme.h"

#include <QPainter>

namespace latlab::app {
namespace {

constexpr std::size_t maxLargeTiles = 12;

} // namespace

class CpuMap::Tile : public QAbstractButton {
public:
    explicit Tile(bool large) : m_large(large) {
        setCheckable(true);
        setCursor(Qt::PointingHandCursor);
        setFocusPolicy(large ? Qt::StrongFocus : Qt::NoFocus); // the list of CPUs can be typed
        setFixedHeight(fontMetrics().height() * (large ? 4 : 2) + (large ? 34 : 10));
        setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    }

    void showCpu(const CpuState& state, const CpuRoles& roles) {
        m_state = state;
        m_tags.clear();
        for (const auto& [has, tag] : {std::pair(state.isolated, "isolated"),
                                       {state.shielded, "shielded"},
                                       {state.freed, "freed"},
                                       {within({state.cpu}, roles.measured), "measured"},
                                       {within({state.cpu}, roles.loaded), "loaded"}}) {
            if (has) {
                m_tags << tag;
            }
        }
        const std::string text =
            "CPU " + std::to_string(state.cpu) + (isChecked() ? ", for real-time work" : "") +
            (m_tags.isEmpty() ? "" : ", " + m_tags.join(", ").toStdString()) +
            (state.busyFraction ? ", " + busyText().toStdString() : "") +
            ". Interrupts: " + (state.irqs.empty() ? "none" : listText(state.irqs, 10)) + ".";
        setObjectName(QString("cpu.%1").arg(state.cpu));
        setAccessibleName(qs(text));
        setToolTip(tip(text));
        update();
    }

    [[nodiscard]] int cpu() const { return m_state.cpu; }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        const Theme theme = Theme::current();
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setBrush(isChecked() ? withAlpha(theme.accent, 30) : theme.page);
        painter.setPen(QPen(isChecked() || hasFocus() ? theme.accent : theme.line,
                            isChecked() ? 1.6 : 1, hasFocus() ? Qt::DashLine : Qt::SolidLine));
        painter.drawRoundedRect(QRectF(rect()).adjusted(1, 1, -1, -1), 6, 6);
        const int inset = m_large ? 10 : 5;
        QRectF bar(inset, height() - inset - 1, width() - 2 * inset, m_large ? 3 : 2);
        painter.fillRect(bar, theme.line);
        bar.setWidth(bar.width() * m_state.busyFraction.value_or(0));
        painter.fillRect(bar, theme.accent);
        m_large ? paintLarge(painter, theme) : paintSmall(painter, theme);
    }

private:
    [[nodiscard]] QString busyText() const {
        return m_state.busyFraction ? QString("%1% busy").arg(qRound(*m_state.busyFraction * 100))
                                    : "";
    }

    void paintLarge(QPainter& painter, const Theme& theme) const {
        QRect line(10, 7, width() - 20, fontMetrics().height() + 3);
        const auto write = [&](const QString& text, const QColor& colour, Qt::Alignment side) {
            painter.setPen(colour);
            painter.drawText(line, static_cast<int>(side | Qt::AlignVCenter),
                             painter.fontMetrics().elidedText(text, Qt::ElideRight, line.width()));
        };
        painter.setFont(boldFont(font()));
        write(QString("CPU %1").arg(m_state.cpu), theme.text, Qt::AlignLeft);
        write(isChecked() ? "real-time" : "", theme.accent, Qt::AlignRight);
        painter.setFont(font());
        line.translate(0, line.height());
        write(m_tags.isEmpty() ? "not to be measured"
                               : m_tags.join(" · ").replace("measured", "to be measured"),
              theme.text, Qt::AlignLeft);
        line.translate(0, line.height());
        const bool disturbed = isChecked() && m_state.disturbed;
        write(m_state.irqs.empty() ? "no device interrupts" : qs(join(m_state.irqs, ", ")),
              disturbed ? theme.bad : theme.muted, Qt::AlignLeft);
        line.translate(0, line.height());
        write(busyText(), theme.muted, Qt::AlignLeft);
        write(m_state.irqsPerSecond ? "IRQs " + qs(rateText(*m_state.irqsPerSecond)) : "",
              disturbed ? theme.bad : theme.muted, Qt::AlignRight);
    }

    void paintSmall(QPainter& painter, const Theme& theme) const {
        QString initials;
        for (const QString& tag : m_tags) {
            initials += tag.front().toUpper();
        }
        painter.setPen(theme.text);
        painter.drawText(rect().adjusted(0, 3, 0, 0), Qt::AlignHCenter,
                         QString::number(m_state.cpu));
        painter.setFont(scaledFont(font(), 0.75));
        painter.setPen(theme.muted);
        painter.drawText(rect().adjusted(0, fontMetrics().height() + 3, 0, 0), Qt::AlignHCenter,
                         initials);
        if (m_state.irqsPerSecond > 0) {
            painter.setPen(Qt::NoPen);
            painter.setBrush(isChecked() && m_state.disturbed ? theme.bad : theme.caution);
            painter.drawEllipse(QPointF(width() - 6, 6), 3, 3);
        }
    }

    bool m_large;
    CpuState m_state;
    QStringList m_tags;
};

CpuMap::CpuMap(const ChecklistActions& actions)
    : m_actions(actions), m_grid(makeLayout<QGridLayout>(nullptr, 0, 6)) {
    setObjectName("cpuMap");
    makeColumn(this, 0, 6, {m_grid, m_legend});
}

void CpuMap::rebuild(std::size_t count) {
    qDeleteAll(m_tiles);
    m_tiles.clear();
    const bool large = count <= maxLargeTiles;
    const int columns = large ? std::clamp(static_cast<int>(count), 2, 4) : 24;
    m_grid->setSpacing(large ? 8 : 2);
    for (int column = 0; column < 24; ++column) {
        m_grid->setColumnStretch(column, column < columns ? 1 : 0);
    }
    for (int i = 0; i < static_cast<int>(count); ++i) {
        auto* tile = new Tile(large);
        m_tiles.push_back(tile);
        m_grid->addWidget(tile, i / columns, i % columns);
        connect(tile, &QAbstractButton::clicked, this, [this, tile](bool on) {
            m_chosen = on ? together(m_chosen, {tile->cpu()}) : without(m_chosen, {tile->cpu()});
            m_actions.chooseCpus(m_chosen);
        });
    }
    m_legend->setText(
        QString("Click a CPU to add it to the real-time CPUs, or to take it out. ") +
        (large ? "The Measure page sets which are measured and loaded."
               : "I is isolated, S shielded and F freed; M is measured and L loaded by the Measure "
                 "page's settings. A dot marks interrupts, and the bar how busy it is."));
}

void CpuMap::showState(const ChecklistState& state, const CpuRoles& roles) {
    const Report& report = *state.report;
    if (m_tiles.size() != report.cpus.size()) {
        rebuild(report.cpus.size());
    }
    m_chosen = report.intent.cpus;
    for (std::size_t i = 0; i < m_tiles.size(); ++i) {
        m_tiles[i]->setChecked(within({report.cpus[i].cpu}, m_chosen));
        m_tiles[i]->showCpu(report.cpus[i], roles);
    }
    setEnabled(!state.locked);
}

} // namespace latlab::app
