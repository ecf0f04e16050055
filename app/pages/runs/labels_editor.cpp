#include "app/pages/runs/labels_editor.h"

#include "agent/common/util/text.h"
#include "core/store/run_list_store.h"

#include <QGridLayout>

namespace latlab::app {

LabelsEditor::LabelsEditor(DatabaseThread& database, std::function<void()> saved)
    : m_database(database), m_saved(std::move(saved)) {
    setProperty("role", "card");
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
    m_name->setToolTip(tip("The name in lists and on exported plots (F2)."));
    m_tags->setToolTip(tip("Words to find and filter runs by."));
    m_tags->setPlaceholderText("With commas between them");
    m_notes->setPlaceholderText("What changed, and what you saw");
    m_notes->setTabChangesFocus(true);
    m_notes->setFixedHeight(m_name->sizeHint().height() * 2 + 10);
    auto* grid = makeLayout<QGridLayout>(this, 10, 8);
    grid->addWidget(m_failure, 2, 0, 1, 4);
    for (const auto& [title, field, row, column] :
         std::initializer_list<std::tuple<QString, QWidget*, int, int>>{
             {"Name", m_name, 0, 0}, {"Tags", m_tags, 1, 0}, {"Notes", m_notes, 0, 2}}) {
        field->setObjectName("run" + title);
        field->setAccessibleName(title);
        grid->addWidget(makeLabel(title, "muted"), row, column);
        grid->addWidget(field, row, column + 1, field == m_notes ? 2 : 1, 1);
        grid->setColumnStretch(column + 1, 1);
    }
    m_pause.setSingleShot(true);
    m_pause.setInterval(600);
    connect(m_name, &QLineEdit::editingFinished, this, &LabelsEditor::save);
    connect(m_tags, &QLineEdit::editingFinished, this, &LabelsEditor::save);
    connect(m_notes, &QPlainTextEdit::textChanged, &m_pause, qOverload<>(&QTimer::start));
    connect(&m_pause, &QTimer::timeout, this, &LabelsEditor::save);
}

LabelsEditor::~LabelsEditor() {
    save();
    m_name->disconnect(this); // the fields lose the focus when they are destroyed
    m_tags->disconnect(this);
}

bool LabelsEditor::save() {
    if (m_id == 0) {
        return true;
    }
    RunLabels typed;
    try {
        const std::string name = m_name->text().toStdString();
        typed = {name == m_stored.name || trimmed(name).empty() ? m_stored.name : checkedName(name),
                 parseTags(m_tags->text().toStdString()),
                 checkedNotes(m_notes->toPlainText().toStdString())};
    } catch (Failure& failure) {
        failure.message = "Run " + std::to_string(m_id) + " is not changed. " + failure.message;
        m_failure->showFailure(failure);
        return false;
    }
    if (m_name->text().trimmed().isEmpty() && !m_pause.isActive()) {
        m_name->setText(qs(typed.name)); // a run must have a name
    }
    const RunLabels before = std::exchange(m_stored, typed);
    if (before == typed) {
        return true;
    }
    m_failure->hide();
    ++m_writes;
    m_database.ask(
        this, [id = m_id, typed](RunListStore store) { store.relabel(id, typed); },
        [this] {
            --m_writes;
            m_saved();
        },
        [this, id = m_id, typed, before](const Failure& failure) {
            --m_writes;
            fill(id, typed); // so that the user can try again or copy the text
            m_stored = before;
            m_failure->showFailure(failure);
        });
    return true;
}

void LabelsEditor::edit(const RunSummary* run) {
    const std::int64_t id = run != nullptr ? run->id : 0;
    const bool busy = m_writes > 0 || m_name->hasFocus() || m_tags->hasFocus() ||
                      m_notes->hasFocus() || m_pause.isActive();
    if ((id == m_id && (busy || id == 0 || run->labels == m_stored)) || !save()) {
        return;
    }
    if (id != m_id) {
        m_failure->hide();
    }
    fill(id, run != nullptr ? run->labels : RunLabels());
}

void LabelsEditor::fill(std::int64_t id, const RunLabels& labels) {
    m_id = id;
    m_stored = labels;
    m_name->setText(qs(labels.name));
    m_name->setCursorPosition(0);
    m_tags->setText(qs(join(labels.tags, ", ")));
    m_notes->setPlainText(qs(labels.notes));
    m_pause.stop();
    setEnabled(id != 0);
}

void LabelsEditor::startRenaming() {
    m_name->setFocus();
    m_name->selectAll();
}

} // namespace latlab::app
