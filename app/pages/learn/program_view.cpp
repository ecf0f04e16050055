#include "app/pages/learn/program_view.h"

#include "app/widgets/questions.h"
#include "app/widgets/theme.h"
#include "core/learn/exercise_folder.h"
#include "core/util/save_file.h"
#include <QDesktopServices>
#include <QListWidget>
#include <QUrl>

namespace latlab::app {

ProgramView::ProgramView(DatabaseThread& database)
    : m_database(database),
      m_messages(named(new QListWidget, "compilerMessages", "Compiler messages")) {
    QPushButton* external = makeButton("Open in my editor", "openEditor", "link");
    QPushButton* reset = makeButton("Start again…", "resetProgram", "link");
    external->setToolTip(
        tip("Any editor can change this file. The lab reads it again when you save."));
    m_pathLine->setReadOnly(true);
    m_pathLine->setToolTip(
        tip("The file that is compiled. You can edit it here, or in your own editor."));
    m_messages->setWordWrap(true);
    m_messages->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_messages->setMaximumHeight(fontMetrics().height() * 4);
    m_messages->hide();
    makeColumn(this, 0, 4,
               {m_failure,
                {m_editor, 1},
                m_messages,
                makeRow(nullptr, 0, 8, {{m_pathLine, 1}, external, reset})});
    connect(external, &QPushButton::clicked, this, [this] {
        fetch([this](const std::string& /*text*/) {
            QDesktopServices::openUrl(QUrl::fromLocalFile(qs(m_path)));
        });
    });
    connect(reset, &QPushButton::clicked, this, [this] {
        confirmLoss(this, "Start again?",
                    "This replaces your program with the one that was handed out.", "Replace",
                    [this] {
                        m_editor->selectAll(); // so that Ctrl+Z can still undo it
                        m_editor->insertPlainText(qs(m_exercise.program));
                        showDiagnostics({});
                        m_onDisk = m_onDisk.value_or("");
                        save();
                    });
    });
    connect(m_messages, &QListWidget::itemClicked, this, [this](const QListWidgetItem* item) {
        m_editor->goToLine(item->data(Qt::UserRole).toInt());
        m_editor->setFocus();
    });
    connect(&m_syncTimer, &QTimer::timeout, this, [this] {
        if (isVisible()) {
            fetch([](const std::string& /*text*/) {});
        }
    });
    m_syncTimer.start(500);
}

ProgramView::~ProgramView() {
    save();
}

void ProgramView::hideEvent(QHideEvent* /*event*/) {
    save();
}

void ProgramView::open(const std::string& path, const Exercise& exercise) {
    save();
    m_exercise = exercise;
    if (std::exchange(m_path, path) != path) {
        m_onDisk.reset();
        m_editor->clear();
        m_editor->setReadOnly(true); // until the file has been read
        m_pathLine->setText(qs(path));
        showDiagnostics({});
    }
    fetch([](const std::string& /*text*/) {});
}

void ProgramView::save() {
    if (!m_onDisk || !m_editor->document()->isModified()) {
        return;
    }
    m_editor->document()->setModified(false);
    const std::string text = m_editor->toPlainText().toStdString();
    m_database.ask(
        this, [text, path = m_path](Database& /*unused*/) { saveFile(path, text); },
        [this, text, path = m_path] { m_onDisk = path == m_path ? std::optional(text) : m_onDisk; },
        [this](const Failure& failure) {
            m_editor->document()->setModified(true);
            m_failure->showFailure(failure);
        });
}

void ProgramView::fetch(const std::function<void(const std::string&)>& use) {
    save();
    const auto take = [this, use, path = m_path](const std::string& text) {
        if (path != m_path) {
            return;
        }
        if (std::exchange(m_onDisk, text) != text) {
            const int line = m_editor->textCursor().blockNumber() + 1;
            m_editor->setPlainText(qs(text));
            m_editor->setReadOnly(false);
            m_editor->goToLine(line);
            showDiagnostics({});
        }
        m_failure->setVisible(m_failure->isVisible() && m_editor->document()->isModified());
        use(m_editor->toPlainText().toStdString());
    };
    m_database.ask(
        this,
        [path = m_path, exercise = m_exercise](Database& /*unused*/) {
            return readDraft(path, exercise);
        },
        take, m_failure->onFailure());
}

void ProgramView::showDiagnostics(const std::vector<Diagnostic>& diagnostics) {
    m_messages->clear();
    for (const auto& [line, isError, message] : diagnostics) {
        auto* item = new QListWidgetItem((line > 0 ? QString("Line %1, ").arg(line) : "") +
                                             (isError ? "error: " : "warning: ") + qs(message),
                                         m_messages);
        item->setData(Qt::UserRole, line);
        item->setForeground(isError ? Theme::current().bad : Theme::current().caution);
    }
    m_messages->setVisible(!diagnostics.empty());
    m_editor->markDiagnostics(diagnostics);
}

} // namespace latlab::app
