#include "app/shell/menu_bar.h"

#include "app/shell/log_window.h"
#include "app/shell/manual.h"
#include "app/shell/sidebar.h"
#include "app/widgets/layouts.h"
#include "app/widgets/widgets.h"

#include <QActionGroup>
#include <QApplication>
#include <QDialogButtonBox>
#include <QFile>
#include <QFontDatabase>
#include <QMessageBox>
#include <QPlainTextEdit>
#include <QShortcut>

namespace latlab::app {
namespace {

/// The shortcut that these keys would reach now, or null.
QShortcut* reachedBy(const QKeySequence& keys, const QWidget* window) {
    for (QShortcut* shortcut : window->findChildren<QShortcut*>()) {
        const auto* control = qobject_cast<QWidget*>(shortcut->parent());
        if (shortcut->key() == keys && control->isVisible() && control->isEnabled() &&
            control->window() == window) {
            return shortcut;
        }
    }
    return nullptr;
}

/// A package has those of all that is in it. A checkout has only the project's own.
void showLicences(QWidget* window) {
    const QString packaged = QApplication::applicationDirPath() + "/../share/doc/latlab/copyright";
    QFile file(QFile::exists(packaged) ? packaged : ":/manual/LICENSE.md");
    auto* dialog = named(new QDialog(window), "licences");
    auto* text = new QPlainTextEdit(
        file.open(QIODevice::ReadOnly) ? QString::fromUtf8(file.readAll()) : file.errorString());
    auto* close = new QDialogButtonBox(QDialogButtonBox::Close);
    text->setReadOnly(true);
    text->setAccessibleName("Licences");
    text->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    makeColumn(dialog, 10, 8, {{text, 1}, close});
    QObject::connect(close, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    dialog->setWindowTitle("Licences");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->resize(820, 540);
    dialog->open();
}

void showAbout(QWidget* window) {
    auto* box = new QMessageBox(QMessageBox::NoIcon, "About Latency Lab",
                                "Latency Lab " LATLAB_VERSION, QMessageBox::Close, window);
    box->setInformativeText("Measures, explains and tunes the latency of Linux boards.\n\n"
                            "The application is under the GPL, version 3 or later, and the agent "
                            "under the MIT licence. They come with no warranty.");
    box->setIconPixmap(applicationIcon().pixmap(QSize(64, 64), window->devicePixelRatioF()));
    QObject::connect(named(box->addButton("Licences…", QMessageBox::ActionRole), "showLicences"),
                     &QPushButton::clicked, window, [window] { showLicences(window); });
    box->setAttribute(Qt::WA_DeleteOnClose);
    box->open();
}

} // namespace

template <typename Action>
QAction* MenuBar::addCommand(QMenu* menu, const QString& text, const QKeySequence& keys,
                             Action action) {
    QAction* entry = menu->addAction(text, keys, this, action);
    window()->addAction(entry); // a presentation hides the menus, but keeps their keys
    return entry;
}

MenuBar::MenuBar(QWidget* window, Sidebar& sidebar, const std::function<void()>& importFiles)
    : QMenuBar(window), m_appearances(new QActionGroup(this)) {
    QMenu* file = addMenu("&File");
    addStandIn(file, "Add a &board…", QKeySequence::New);
    addStandIn(file, "Add a &practice board…", QKeySequence("Ctrl+Shift+N"));
    file->addSeparator();
    addCommand(file, "&Import…", QKeySequence::Open, importFiles);
    addStandIn(file, "&Export…", QKeySequence::Save);
    file->addSeparator();
    addCommand(file, "&Quit", QKeySequence("Ctrl+Q"), [window] { window->close(); });

    QMenu* edit = addMenu("&Edit");
    addStandIn(edit, "&Undo deletion", QKeySequence::Undo);
    edit->addSeparator();
    addStandIn(edit, "&Paste results", QKeySequence::Paste);
    addStandIn(edit, "&Find runs", QKeySequence::Find);
    addStandIn(edit, "&Rename run", Qt::Key_F2);
    addStandIn(edit, "&Delete runs", QKeySequence::Delete);

    QMenu* run = addMenu("&Run");
    addStandIn(run, "&Start or stop", Qt::Key_F5);
    addStandIn(run, "Run &again", QKeySequence("Ctrl+R"));
    addStandIn(run, "&Compare", QKeySequence("Ctrl+K"));

    addViewMenu(sidebar);
    addHelpMenu();
}

void MenuBar::addStandIn(QMenu* menu, const QString& text, const QKeySequence& keys) {
    QAction* entry = menu->addAction(text + '\t' + keys.toString(QKeySequence::NativeText));
    connect(menu, &QMenu::aboutToShow, this,
            [=, this] { entry->setEnabled(reachedBy(keys, window()) != nullptr); });
    connect(entry, &QAction::triggered, this, [=, this] {
        if (QShortcut* shortcut = reachedBy(keys, window())) {
            emit shortcut->activated();
        }
    });
}

void MenuBar::addViewMenu(Sidebar& sidebar) {
    QMenu* view = addMenu("&View");
    const QStringList pages = sidebar.pages();
    for (int i = 0; i < pages.size(); ++i) {
        addCommand(view, pages.at(i), QKeySequence(QString("Ctrl+%1").arg((i + 1) % 10)),
                   [&sidebar, i] { sidebar.showPage(i); });
    }
    view->addSeparator();
    for (const auto& [text, choice] : {std::pair("Colours of the de&sktop", Appearance::Desktop),
                                       {"&Light", Appearance::Light},
                                       {"&Dark", Appearance::Dark}}) {
        QAction* entry = addCommand(view, text, {}, [this, to = choice] { setAppearance(to); });
        entry->setCheckable(true);
        entry->setChecked(choice == m_appearance);
        m_appearances->addAction(entry);
    }
    view->addSeparator();
    addCommand(view, "&Full screen", Qt::Key_F11, [this] {
        window()->setWindowState(window()->windowState() ^ Qt::WindowFullScreen);
    });
}

void MenuBar::addHelpMenu() {
    QMenu* help = addMenu("&Help");
    addCommand(help, "&Manual", Qt::Key_F1, [this] { showManual(window(), "README.md#manual"); });
    addCommand(help, "&Keyboard shortcuts", {},
               [this] { showManual(window(), "docs/window.md#keys"); });
    help->addSeparator();
    addCommand(help, "Show &log", {}, [this] { showLog(window()); });
    addCommand(help, "&About Latency Lab", {}, [this] { showAbout(window()); });
}

void MenuBar::setAppearance(Appearance appearance) {
    m_appearances->actions().at(static_cast<int>(appearance))->setChecked(true);
    if (std::exchange(m_appearance, appearance) != appearance) {
        applyAppearance(appearance);
    }
}

} // namespace latlab::app
