#include "app/views/spike_view.h"

#include "agent/common/util/text.h"
#include "app/plots/schedule_view.h"
#include "app/widgets/parts.h"
#include "core/model/check_texts.h"
#include "core/text/program_text.h"
#include "core/text/spike_text.h"
#include "core/util/lists.h"

#include <QEvent>
#include <QGridLayout>

namespace latlab::app {
namespace {

constexpr int partRows = 6;

std::int64_t costInJob(const ProgramFinding& finding, const Spike& spike) {
    const JobPart& worst = finding.evidence.worst;
    std::int64_t ns = 0;
    for (const JobPart& part : spike.job ? spike.job->parts : std::vector<JobPart>()) {
        ns += part.state == worst.state && part.other == worst.other ? part.ns : 0;
    }
    return ns;
}

/// The job in which the finding cost most, or else the thread's worst job.
std::optional<std::size_t> evidenceFor(const Run& run, const ProgramFinding& finding) {
    const auto weight = [&](const Spike& spike) {
        return std::tuple(spike.series == run.threads.at(finding.thread).series,
                          spike.atNs == finding.evidence.worstAtNs, costInJob(finding, spike));
    };
    const auto best = std::ranges::max_element(run.spikes, {}, weight);
    return best != run.spikes.end() && std::get<0>(weight(*best))
               ? std::optional<std::size_t>(best - run.spikes.begin())
               : std::nullopt;
}

} // namespace

SpikeView::SpikeView() : m_schedule(new ScheduleView) {
    setObjectName("spikeView");
    m_side = buildSide();
    makeRow(m_body, 0, 12, {{m_schedule, 7}, {m_side, 3}});
    makeColumn(this, {6, 0, 0, 0}, 2, {buildHead(), m_fix, m_remark, {m_body, 1}, Stretch{}});
    m_unfold->setCheckable(true);
    m_unfold->setToolTip(
        tip("Shows where the time went, and the ranking of all causes or findings."));
    m_unfold->hide();
    connect(m_unfold, &QPushButton::toggled, this, &SpikeView::changed);
    connect(m_check, &QPushButton::clicked, this, [this] {
        emit checkRequested(m_run->target, helpfulCheck(*m_run, m_explanations.at(position())));
    });
}

QLayout* SpikeView::buildHead() {
    m_sentence->setWordWrap(true);
    m_sentence->setTextInteractionFlags(Qt::TextSelectableByMouse);
    for (const auto& [button, name, step] :
         {std::tuple(m_worse, "The previous one", -1), {m_milder, "The next one", 1}}) {
        button->setToolTip(tip(name));
        button->setAccessibleName(name);
        connect(button, &QPushButton::clicked, this,
                [this, step = step] { chooseEntry(m_entry + step); });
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
    m_causes->setToolTip(tip("Choose a row to see its worst case."));
    const auto follow = [this](const QModelIndex& index) {
        if (m_findings.empty()) {
            return choose(m_ranking.at(index.row()).worst);
        }
        const auto entry =
            std::ranges::find(m_entries, &m_findings.at(index.row()), &Entry::finding);
        chooseEntry(static_cast<std::size_t>(entry - m_entries.begin()));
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
        m_chosen.clear();
    } else if (keys == m_keys && !keys.empty() && m_run->threads.empty()) {
        return m_count->setToolTip(tip(spikeCountText(*m_run)));
    }
    m_keys = std::move(keys);
    m_explanations = explainAll(m_run->spikes);
    m_ranking = rankCauses(m_explanations);
    m_findings = findingsOfProgram(*m_run);
    m_entries.clear();
    for (const ProgramFinding& finding : m_findings) {
        if (const auto spike = evidenceFor(*m_run, finding)) {
            m_entries.push_back({*spike, &finding});
        }
    }
    for (std::size_t spike = 0; spike < m_keys.size(); ++spike) {
        m_entries.push_back({spike});
    }
    const auto kept =
        std::ranges::find(m_entries, m_chosen, [this](const Entry& entry) { return keyOf(entry); });
    const ProgramFinding* first = mainFindingOf(*m_run, m_findings);
    const auto usual =
        std::ranges::find_if(m_entries, [first, spike = mainSpikeOf(*m_run)](const Entry& entry) {
            return entry.finding == first && (first != nullptr || entry.spike == spike);
        });
    m_entry = kept != m_entries.end()    ? kept - m_entries.begin()
              : usual != m_entries.end() ? usual - m_entries.begin()
                                         : 0;
    showSpike();
}

std::string SpikeView::keyOf(const Entry& entry) const {
    if (const ProgramFinding* finding = entry.finding) {
        return nameIn(programFindingNames, finding->kind) + std::to_string(finding->thread) + ' ' +
               finding->evidence.worst.other;
    }
    return std::to_string(m_keys[entry.spike].first) + ' ' +
           std::to_string(m_keys[entry.spike].second);
}

void SpikeView::choose(std::size_t position) {
    // The run may have grown since it was last shown.
    showRun(m_run);
    chooseEntry(m_entries.size() - m_keys.size() + position);
}

void SpikeView::chooseEntry(std::size_t entry) {
    if (entry < m_entries.size()) {
        m_entry = entry;
        m_chosen = keyOf(m_entries[entry]);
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
    if (const bool folds = cramped && !m_keys.empty(); folds == m_unfold->isHidden()) {
        m_unfold->setVisible(folds);
        showSpike();
    }
    m_side->setVisible(showsParts());
    m_remark->setVisible(showsParts());
}

void SpikeView::showCauses() {
    if (!m_findings.empty()) {
        auto looks = transformed(m_findings, [&](const ProgramFinding& finding) {
            return TextTableView::RowLook{
                finding.evidence.misses > 0 ? Theme::current().bad : Theme::current().caution,
                !m_entries.empty() && m_entries[m_entry].finding == &finding};
        });
        m_causes->showTable(findingsTable(*m_run, m_findings), std::move(looks));
        m_causes->setMinimumHeight(
            m_causes->heightForRows(static_cast<int>(std::min<std::size_t>(m_findings.size(), 5))));
        return;
    }
    auto looks = transformed(m_ranking, [&](const RankedCause& ranked) {
        return TextTableView::RowLook{blameColour(ranked.cause.blame, Theme::current()),
                                      ranked.cause.isSameAs(m_explanations[position()].cause)};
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
            dotIcon(isRest ? Theme::current().line : partColour(*m_run, part, Theme::current()))
                .pixmap(fontMetrics().height()));
        label(1)->setText(isRest ? QString("%1 smaller parts").arg(std::ssize(parts) - row)
                                 : qs(partText(part)));
        label(2)->setText(qs(roundedTime(static_cast<double>(part.ns))));
    }
}

void SpikeView::showTexts(const Spike& spike, const Explanation& explanation) {
    const ProgramFinding* finding = m_entries[m_entry].finding;
    const std::string sentence = spikeSentence(spike, explanation);
    m_sentence->setText(qs(m_concealed          ? roundedNs(spike.latencyNs) + ": what delayed it?"
                           : finding != nullptr ? m_run->series.at(spike.series).info.name + ": " +
                                                      nameIn(programFindingTitles, finding->kind)
                                                : sentence));
    if (finding != nullptr) { // where room is short, only the fix's first sentence is shown
        const std::string brief = finding->fix.substr(0, (finding->fix + ' ').find(". ") + 1);
        m_fix->setText(qs(finding->summary + (m_unfold->isHidden() || m_unfold->isChecked()
                                                  ? "\nFix: " + finding->fix
                                                  : " Fix: " + brief)));
        m_fix->setToolTip(tip(finding->fix));
    }
    m_fix->setVisible(finding != nullptr);
    const bool showsAnother = finding != nullptr && !finding->evidence.worst.other.empty() &&
                              costInJob(*finding, spike) == 0;
    m_remark->setText(qs(
        (showsAnother ? "No job with this delay was kept. This is the thread's worst: " : "") +
        spikePlace(spike) + (finding != nullptr ? ", a job of " + roundedNs(spike.latencyNs) : "") +
        ". " + (m_concealed ? "" : spikeRemark(*m_run, spike, explanation))));
    const std::size_t findings = m_entries.size() - m_keys.size();
    m_count->setText(finding != nullptr ? QString("Finding %1 of %2").arg(m_entry + 1).arg(findings)
                                        : QString(spike.job ? "Job %1 of %2" : "%1 of %2")
                                              .arg(m_entry + 1 - findings)
                                              .arg(m_keys.size()));
    m_count->setToolTip(tip(spikeCountText(*m_run)));
    m_worse->setEnabled(m_entry > 0);
    m_milder->setEnabled(m_entry + 1 < m_entries.size());
}

void SpikeView::showSpike() {
    const bool any = !m_keys.empty();
    for (QWidget* part :
         std::initializer_list<QWidget*>{m_body, m_fix, m_worse, m_count, m_milder, m_check}) {
        part->setVisible(any);
    }
    if (m_causes != nullptr) {
        showCauses();
    }
    if (!any) {
        m_sentence->setText((m_run->followsProgram() ? "No job" : "No spike") +
                            QString(m_run->state == RunState::Running ? " so far" : ""));
        m_remark->setText(qs(spikeCountText(*m_run)));
        return;
    }
    const Spike& spike = m_run->spikes[position()];
    Explanation explanation = m_explanations[position()];
    showTexts(spike, explanation);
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
    m_schedule->setVisible(spike.task != 0);
    if (spike.task == 0) { // a single "unexplained" part would tell the user nothing
        explanation.parts.clear();
    }
    m_schedule->showSpike(*m_run, spike, explanation);
    showParts(explanation);
    const auto [title, lines] = furtherEvidence(spike, explanation);
    m_stackTitle->setText(lines.empty() ? "" : qs(title));
    m_stack->setText(qs(join(lines, "\n")));
    m_stack->setToolTip(lines.empty() ? "" : tip(join(lines, ", ")));
}

} // namespace latlab::app
