#include "app/shell/log_window.h"

#include "app/widgets/banner.h"
#include "core/session/versions.h"
#include "core/util/background.h"
#include "core/util/log.h"
#include "core/util/save_file.h"

#include <QFileDialog>
#include <QFontDatabase>
#include <QPlainTextEdit>
#include <QScreen>
#include <QScrollBar>
#include <QTimer>

namespace latlab::app {
namespace {

class LogWindow : public QDialog {
public:
    explicit LogWindow(QWidget* parent) : QDialog(parent) {
        setAttribute(Qt::WA_DeleteOnClose);
        setObjectName("logWindow");
        setWindowTitle("Log");
        m_text->setReadOnly(true);
        m_text->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
        m_text->setLineWrapMode(QPlainTextEdit::NoWrap);
        QPushButton* close = makeButton("Close", "closeLog");
        QPushButton* save = makeButton("Save…", "saveLog", "primary");
        QLabel* note = makeParagraph(
            "The log contains host names, user names and paths, but no password, key or token.",
            "muted");
        auto* buttons = makeRow(nullptr, 0, 8, {{note, 1}, close, save});
        makeColumn(this, 16, 10,
                   {makeParagraph(qs(versionsText())), {m_text, 1}, m_failure, buttons});
        connect(close, &QPushButton::clicked, this, &QDialog::reject);
        connect(save, &QPushButton::clicked, this, &LogWindow::chooseFile);
        connect(&m_timer, &QTimer::timeout, this, &LogWindow::refresh);
        m_timer.start(500);
        refresh();
        resize(QSize(980, 560).boundedTo(screen()->availableSize() - QSize(40, 60)));
    }

private:
    /// Does not update while the user has scrolled up, or has selected text to copy.
    void refresh() {
        QScrollBar* bar = m_text->verticalScrollBar();
        if (bar->value() < bar->maximum() || m_text->textCursor().hasSelection()) {
            return;
        }
        if (std::string text = logText(); text != m_shown) {
            m_shown = std::move(text);
            m_text->setPlainText(qs(m_shown).trimmed());
            bar->setValue(bar->maximum());
        }
    }

    void chooseFile() {
        auto* dialog = new QFileDialog(this, "Save the log", "latlab-log.txt");
        dialog->setAttribute(Qt::WA_DeleteOnClose);
        dialog->setAcceptMode(QFileDialog::AcceptSave);
        connect(dialog, &QFileDialog::fileSelected, this, [this](const QString& path) {
            const auto write = [path] {
                saveFile(path.toStdString(), versionsText() + "\n\n" + logText());
                return true;
            };
            inBackground(
                this, write, [this](bool /*saved*/) { m_failure->hide(); }, m_failure->onFailure());
        });
        dialog->open();
    }

    QPlainTextEdit* m_text = named(new QPlainTextEdit, "logText", "Log");
    Banner* m_failure = new Banner("logFailure");
    QTimer m_timer;
    std::string m_shown;
};

} // namespace

void showLog(QWidget* parent) {
    QWidget* window = parent->findChild<QDialog*>("logWindow");
    window = window != nullptr ? window : new LogWindow(parent);
    window->show();
    window->raise();
    window->activateWindow();
}

} // namespace latlab::app
