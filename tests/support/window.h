// The real window, driven by mouse clicks and key presses.
#pragma once

#include "app/shell/main_window.h"
#include "tests/support/scratch.h"

#include <QAbstractButton>

class QCustomPlot;

namespace latlab::test {

class Window {
public:
    explicit Window(const std::string& database = defaultDatabasePath());

    /// Waits for a visible widget of this type and name. Like a user, it opens the fold that hides
    /// it.
    template <typename T = QWidget> T* find(const QString& name = {}) const {
        T* found = nullptr;
        if (!waitUntil([&] {
                found = shown<T>(name);
                if (found == nullptr) {
                    unfold(name);
                }
                return found != nullptr;
            })) {
            throw std::runtime_error("the window does not show " + name.toStdString());
        }
        return found;
    }

    template <typename T = QWidget> [[nodiscard]] T* shown(const QString& name) const {
        for (QWidget* widget : main.findChildren<QWidget*>(name.isEmpty() ? QString() : name)) {
            if (auto* typed = dynamic_cast<T*>(widget); typed != nullptr && widget->isVisible()) {
                return typed;
            }
        }
        return nullptr;
    }

    void click(const QString& name) const;
    /// Clicks the page in the sidebar.
    void goTo(const QString& page) const;
    /// Types a part of the requirement, saves it, and returns to the page. The names are such as
    /// "cpus".
    void require(const std::map<QString, std::string>& fields) const;
    void clickRow(const QString& list, int row, Qt::KeyboardModifiers modifiers = {}) const;
    /// Picks a combo box's item with the keys.
    void pick(const QString& name, const QString& item) const;
    /// In the file dialog that is open.
    void chooseFile(const std::string& path) const;
    void clickTab(const QString& title) const;
    /// Replaces a field's text.
    void type(const QString& name, const std::string& text) const;
    /// The text of the visible labels in or under a widget.
    [[nodiscard]] std::string text(const QString& name) const;
    [[nodiscard]] bool says(const QString& name, const std::string& part) const;
    /// The samples in the first row of the table of figures.
    [[nodiscard]] int samples() const;
    void stop() const;

    app::MainWindow main;

private:
    void unfold(const QString& name) const;
};

/// The samples in the bars that a histogram draws.
int plotted(const QCustomPlot* plot);

} // namespace latlab::test
