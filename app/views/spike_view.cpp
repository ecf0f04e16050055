#include "app/views/spike_view.h"

#include "agent/common/util/text.h"
#include "app/plots/lane_diagram.h"
#include "app/widgets/parts.h"
#include "core/model/check_texts.h"
#include "core/text/spike_text.h"
#include "core/util/lists.h"

#include <QEvent>
#include <QGridLayout>

namespace latlab::app {
namespace {

constexpr int partRows = 6;

} // namespace

SpikeView::SpikeView() : m_lanes(new LaneDiagram) {
    setObjectName("spikeView");
    m_side = buildSide();
    makeRow(m_body, 0, 12, {{m_lanes, 7}, {m_side, 3}});
    makeColumn(this, {8, 2, 4, 2}, 2, {buildHead(), m_remark, {m_body, 1}, Stretch{}});
    m_unfold->setCheckable(true);
    m_unfold->setToolTip(tip("Shows where the time went, and the ranking of all causes."));
    m_unfold->hide();
    connect(m_unfold, &QPushButton::toggled, this, &SpikeView::changed);
    connect(m_check, &QPushButton::clicked, this, [this] {
        emit checkRequested(m_run->target, helpfulCheck(*m_run, m_explanations.at(m_position)));
    });
}

QLayout* SpikeView::buildHead() {
    m_sentence->setWordWrap(true);
    m_sentence->setTextInteractionFlags(Qt::TextSelectableByMouse);
    for (const auto& [button, name, step] : {std::tuple(m_worse, "The next larger spike", -1),
                                             {m_milder, "The next smaller spike", 1}}) {
        button->setToolTip(tip(name));
        button->setAccessibleName(name);
        connect(button, &QPushButton::clicked, this,
                [this, step = step] { choose(m_position + step); });
    }
    return makeRow(nullptr, 0, 6, {{m_sentence, 1}, m_check, m_unfold, m_worse, m_count, m_milder});
}

QWidget* SpikeView::buildSide() {
    auto* body = named(new QWidget, "settingsBody");
    m_parts = makeLayout<QGridLayout>(nullptr, 0, 2);
    m_parts->setHorizontalSpacing(6);
    m_parts->setColumnStretch(1, 1);
    for (int row = 0; row < partRows; ++row) {
        m_parts->addWidget(makeLabel({}), row, 0, Qt::AlignTop);
        m_parts->addWidget(makeParagraph({}), row, 1);
        m_parts->addWidget(makeLabel({}), row, 2, Qt::AlignTop | Qt::AlignRight);
    }
    m_stack->setWordWrap(false);
    m_stack->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    makeColumn(body, {0, 0, 4, 0}, 2, {m_partsTitle, m_parts, m_stackTitle, m_stack, Stretch{}});
    auto* side = named(new QScrollArea, "spikeParts");
    scrollVertically(side, body);
    side->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    side->setMinimumWidth(fontMetrics().horizontalAdvance("Task latlab-load, FIFO 99 8.88 ms") +
                          30);
    return side;
}

TextTableView* SpikeView::makeCausesTable() {
    m_causes = new TextTableView("causes", 0);
    m_causes->setToolTip(
        tip("The causes of the kept spikes. Choose one to see its largest spike."));
    const auto follow = [this](const QModelIndex& index) {
        choose(m_ranking.at(index.row()).worst);
    };
    connect(m_causes, &QTableView::clicked, this, follow);
    connect(m_causes, &QTableView::activated, this, follow);
    return m_causes;
}

void SpikeView::showRun(std::shared_ptr<const Run> run) {
    const bool another = !m_run || m_run->uuid != run->uuid;
    m_run = std::move(run);
    std::vector<SpikeKey> keys;
    for (const Spike& spike : m_run->spikes) {
        keys.emplace_back(spike.series, spike.atNs);
    }
    if (another) {
        m_chosen.reset();
    } else if (keys == m_keys && !keys.empty()) {
        return m_count->setToolTip(tip(spikeCountText(*m_run)));
    }
    m_keys = std::move(keys);
    m_explanations = explainAll(m_run->spikes);
    m_ranking = rankCauses(m_explanations);
    const auto kept = std::ranges::find(m_keys, m_chosen);
    m_position = kept == m_keys.end() ? 0 : kept - m_keys.begin();
    showSpike();
}

void SpikeView::choose(std::size_t position) {
    // The run may have grown since it was last shown.
    showRun(m_run);
    if (position < m_keys.size()) {
        m_position = position;
        m_chosen = m_keys[position];
        showSpike();
        emit changed();
    }
}

void SpikeView::changeEvent(QEvent* event) {
    if (event->type() == QEvent::StyleChange && m_run) {
        m_keys.clear();
        showRun(m_run);
    }
}

void SpikeView::showEvent(QShowEvent* /*event*/) {
    if (m_run) { // the targets may have changed meanwhile
        showRun(m_run);
        showSpike();
    }
}

void SpikeView::resizeEvent(QResizeEvent* /*event*/) {
    static_cast<QBoxLayout*>(m_body->layout())
        ->setDirection(width() < 1.5 * height() ? QBoxLayout::TopToBottom
                                                : QBoxLayout::LeftToRight);
}

void SpikeView::setConcealed(bool concealed) {
    if (std::exchange(m_concealed, concealed) != concealed && m_run) {
        showSpike();
    }
}

void SpikeView::setCramped(bool cramped) {
    m_unfold->setVisible(cramped && !m_keys.empty());
    m_side->setVisible(showsParts());
    m_remark->setVisible(showsParts());
}

void SpikeView::showCauses() {
    auto looks = transformed(m_ranking, [&](const RankedCause& ranked) {
        return TextTableView::RowLook{blameColour(ranked.cause.blame, Theme::current()),
                                      ranked.cause.isSameAs(m_explanations[m_position].cause)};
    });
    m_causes->showTable(causesTable(*m_run, m_ranking), std::move(looks));
    m_causes->setMinimumHeight(
        m_causes->heightForRows(static_cast<int>(std::min<std::size_t>(m_ranking.size(), 4))));
}

void SpikeView::showParts(const Explanation& explanation) {
    const auto& parts = explanation.parts;
    m_partsTitle->setVisible(!parts.empty());
    for (int row = 0; row < partRows; ++row) {
        const auto label = [&](int column) {
            auto* found = static_cast<QLabel*>(m_parts->itemAtPosition(row, column)->widget());
            found->setVisible(row < std::ssize(parts));
            return found;
        };
        // The last row takes all that is left, so that the rows add up to the spike.
        const bool isRest = row + 1 == partRows && std::ssize(parts) > partRows;
        SpikePart part = row < std::ssize(parts) ? parts[row] : SpikePart();
        for (std::size_t i = partRows; isRest && i < parts.size(); ++i) {
            part.ns += parts[i].ns;
        }
        label(0)->setPixmap(
            dotIcon(isRest ? Theme::current().line : blameColour(part.blame, Theme::current()))
                .pixmap(fontMetrics().height()));
        label(1)->setText(isRest ? QString("%1 smaller parts").arg(std::ssize(parts) - row)
                                 : qs(partText(part)));
        label(2)->setText(qs(roundedTime(static_cast<double>(part.ns))));
    }
}

void SpikeView::showSpike() {
    const bool any = !m_keys.empty();
    for (QWidget* part :
         std::initializer_list<QWidget*>{m_body, m_worse, m_count, m_milder, m_check}) {
        part->setVisible(any);
    }
    if (m_causes != nullptr) {
        showCauses();
    }
    if (!any) {
        m_sentence->setText("No spike" +
                            QString(m_run->state == RunState::Running ? " so far" : ""));
        m_remark->setText(qs(spikeCountText(*m_run)));
        return;
    }
    const Spike& spike = m_run->spikes[m_position];
    Explanation explanation = m_explanations[m_position];
    m_sentence->setText(
        qs(m_concealed ? roundedTime(static_cast<double>(spike.latencyNs)) + ": what delayed it?"
                       : spikeSentence(spike, explanation)));
    m_remark->setText(qs(spikePlace(spike) + ". " +
                         (m_concealed ? "" : spikeRemark(*m_run, spike, explanation))));
    m_count->setText(QString("%1 of %2").arg(m_position + 1).arg(m_keys.size()));
    m_count->setToolTip(tip(spikeCountText(*m_run)));
    m_worse->setEnabled(m_position > 0);
    m_milder->setEnabled(m_position + 1 < m_keys.size());
    const std::string check = helpfulCheck(*m_run, explanation);
    m_check->setVisible(!check.empty() && m_canOpen);
    m_check->setEnabled(!m_run->received && m_canOpen && m_canOpen(m_run->target));
    m_check->setToolTip(m_check->isEnabled()
                            ? ""
                            : tip("This run's target is not in your list of targets, or another "
                                  "target is being measured."));
    m_check->setText(check.empty() ? "" : qs("Fix: " + textOfCheck(check).title + " →"));
    if (m_concealed) {
        explanation.course = {{.ns = spike.latencyNs}};
        explanation.parts.clear();
    }
    m_lanes->setVisible(spike.task != 0);
    if (spike.task == 0) { // a single "unexplained" part would tell the user nothing
        explanation.parts.clear();
    }
    m_lanes->showSpike(spike, explanation);
    showParts(explanation);
    const auto [title, lines] = furtherEvidence(spike, explanation);
    m_stackTitle->setText(lines.empty() ? "" : qs(title));
    m_stack->setText(qs(join(lines, "\n")));
    m_stack->setToolTip(lines.empty() ? "" : tip(join(lines, ", ")));
}

} // namespace latlab::app
