// Small pieces that several views share.
#pragma once

#include "app/widgets/widgets.h"
#include "core/model/finding.h"
#include "core/text/run_text.h"

#include <QScrollArea>
#include <QTableView>

namespace latlab::app {

/// A label that shows a status on a coloured background.
QLabel* makeChip();
void showStatus(QLabel* chip, Status status);

/// A disc, which fills the icon if it carries a sign.
QIcon dotIcon(const QColor& colour, const QString& sign = {});

/// Commands in a fixed font, with a button that copies them all.
class CodeBlock : public QFrame {
public:
    static constexpr std::size_t maxShown = 6;

    CodeBlock();
    /// It hides itself if there are none.
    void showLines(const std::vector<std::string>& lines);
    /// Shows all of it, in the colours of its language.
    void showCode(const QString& code, const QString& language);

protected:
    void changeEvent(QEvent* event) override;

private:
    QLabel* m_text = makeParagraph({});
    QString m_all;
    std::optional<QString> m_language;
};

/// Takes away the grid and the row numbers, and lets Tab leave the table.
void styleAsList(QTableView* table, int rowHeight);

/// A table of plain text that stays quick with tens of thousands of rows.
class TextTableView : public QTableView {
public:
    /// The first row holds the titles. One column takes the width that the others leave.
    TextTableView(const char* name, int wideColumn);

    struct RowLook {
        QColor dot{}; ///< Before the wide column's text.
        bool bold = false;
    };
    void showTable(TextTable table, std::vector<RowLook> looks = {});
    [[nodiscard]] int heightForRows(int rows) const;

private:
    class Model;

    Model* m_model;
    int m_wideColumn;
};

/// Makes the area scroll the body up and down, and fit it to its width.
void scrollVertically(QScrollArea* area, QWidget* body);
/// Makes the area scroll a column of widgets, and returns that column's layout.
QVBoxLayout* makeScrollingColumn(QScrollArea* area, BoxItems items);

} // namespace latlab::app
