#include "tests/support/window.h"

#include "agent/common/util/text.h"

#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QTabBar>
#include <QTableWidget>
#include <QTest>
#include <qcustomplot.h>

namespace latlab::test {

Window::Window(const std::string& database) : main(database) {
    main.resize(1280, 720);
    main.show();
}

void Window::click(const QString& name) const {
    QCoreApplication::sendPostedEvents(nullptr, QEvent::MetaCall); // as before any real click
    // A button that has just appeared has no size until its layout has run.
    QAbstractButton* button = nullptr;
    if (!waitUntil([&] {
            button = find<QAbstractButton>(name);
            return button->width() > 8 && button->height() > 8;
        })) {
        throw std::runtime_error(name.toStdString() + " is too small to click");
    }
    QTest::mouseClick(button, Qt::LeftButton, {}, {8, button->height() / 2});
}

void Window::unfold(const QString& name) const {
    for (QWidget* widget : name.isEmpty() ? QList<QWidget*>() : main.findChildren<QWidget*>(name)) {
        for (QWidget* part = widget; part != nullptr; part = part->parentWidget()) {
            auto* fold = part->property("fold").value<QPushButton*>();
            if (fold != nullptr && fold->isVisible() && !fold->isChecked()) {
                QTest::mouseClick(fold, Qt::LeftButton);
            }
        }
    }
}

void Window::goTo(const QString& page) const {
    const auto* pages = find<QListWidget>("pages");
    clickRow("pages", pages->row(pages->findItems(page, Qt::MatchExactly).at(0)));
}

void Window::require(const std::map<QString, std::string>& fields) const {
    click("editRequirement");
    for (const auto& [name, text] : fields) {
        type("require." + name, text);
    }
    click("saveRequirement");
}

void Window::clickRow(const QString& list, int row, Qt::KeyboardModifiers modifiers) const {
    auto* view = find<QAbstractItemView>(list);
    const QRect cell = view->visualRect(view->model()->index(row, 0));
    QTest::mouseClick(view->viewport(), Qt::LeftButton, modifiers,
                      {cell.left() + 10, cell.center().y()});
}

void Window::pick(const QString& name, const QString& item) const {
    auto* box = find<QComboBox>(name);
    if (!waitUntil([&] { return box->findText(item) >= 0; })) {
        throw std::runtime_error("there is no choice " + item.toStdString());
    }
    while (box->currentText() != item) {
        QTest::keyClick(box, box->findText(item) > box->currentIndex() ? Qt::Key_Down : Qt::Key_Up);
    }
}

void Window::chooseFile(const std::string& path) const {
    // Typed keys would go to the completer's pop-up.
    find<QLineEdit>("fileNameEdit")->setText(QString::fromStdString(path));
    QTest::mouseClick(find<QDialogButtonBox>()->buttons().front(), Qt::LeftButton);
}

void Window::clickTab(const QString& title) const {
    auto* tabs = find<QTabBar>();
    for (int i = 0; i < tabs->count(); ++i) {
        if (tabs->tabText(i).contains(title)) {
            return QTest::mouseClick(tabs, Qt::LeftButton, {}, tabs->tabRect(i).center());
        }
    }
    throw std::runtime_error("there is no tab " + title.toStdString());
}

void Window::type(const QString& name, const std::string& text) const {
    auto* line = find<QLineEdit>(name);
    line->selectAll();
    QTest::keyClick(line, Qt::Key_Delete);
    QTest::keyClicks(line, QString::fromStdString(text));
}

std::string Window::text(const QString& name) const {
    QWidget* widget = find(name);
    QStringList texts{widget->property("text").toString()};
    for (const QLabel* label : widget->findChildren<QLabel*>()) {
        if (label->isVisible()) {
            texts << label->text();
        }
    }
    return texts.join('\n').toStdString();
}

bool Window::says(const QString& name, const std::string& part) const {
    return waitUntil([&] { return contains(text(name), part); });
}

int Window::samples() const {
    const auto* table = find<QTableWidget>("figures");
    return table->rowCount() == 0 ? 0 : table->item(0, 1)->text().remove(',').toInt();
}

void Window::stop() const {
    click("start");
    if (!says("start", "Start")) {
        throw std::runtime_error("the run did not stop");
    }
}

int plotted(const QCustomPlot* plot) {
    double sum = 0;
    for (int i = 0; i < plot->graphCount(); ++i) {
        for (const QCPGraphData& bar : *plot->graph(i)->data()) {
            sum += plot->graph(i)->visible() ? std::floor(bar.value) : 0;
        }
    }
    return static_cast<int>(sum);
}

} // namespace latlab::test
