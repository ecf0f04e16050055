#include "app/shell/manual.h"

#include "app/widgets/theme.h"
#include "app/widgets/widgets.h"

#include <QDialog>
#include <QRegularExpression>
#include <QScreen>
#include <QScrollBar>
#include <QTextBlock>
#include <QTextBrowser>
#include <QTextTable>

namespace latlab::app {
namespace {

constexpr int manualWidth = 900;

QUrl manualUrl(const QString& page) {
    return {"qrc:/manual/" + page};
}

void rule(QTextTable& table, const QColor& colour) {
    QTextTableFormat format = table.format();
    format.setBorder(0);
    format.setBorderCollapse(true);
    format.setCellSpacing(0);
    format.setCellPadding(5);
    format.setTopMargin(6);
    format.setBottomMargin(8);
    table.setFormat(format);
    for (int index = 0; index < table.rows() * table.columns(); ++index) {
        QTextTableCell cell = table.cellAt(index / table.columns(), index % table.columns());
        QTextTableCellFormat ruled = cell.format().toTableCellFormat();
        ruled.setBottomBorder(1);
        ruled.setBottomBorderStyle(QTextFrameFormat::BorderStyle_Solid);
        ruled.setBottomBorderBrush(colour);
        cell.setFormat(ruled);
    }
}

/// Adds what Qt's Markdown lacks: anchors at the headings, and some spacing.
class ManualBrowser : public QTextBrowser {
public:
    QVariant loadResource(int type, const QUrl& name) override {
        QVariant resource = QTextBrowser::loadResource(type, name);
        if (type != QTextDocument::ImageResource || resource.isNull()) {
            return resource;
        }
        QImage image = QImage::fromData(resource.toByteArray())
                           .scaledToWidth(qRound((manualWidth - 100) * devicePixelRatioF()),
                                          Qt::SmoothTransformation);
        image.setDevicePixelRatio(devicePixelRatioF());
        return image;
    }

protected:
    void doSetSource(const QUrl& url, QTextDocument::ResourceType type) override {
        QTextBrowser::doSetSource(url, type);
        dress();
        if (url.hasFragment()) {
            scrollToAnchor(url.fragment());
        }
    }

private:
    void dress() {
        const Theme theme = Theme::current();
        document()->setDocumentMargin(20);
        for (QTextBlock block = document()->begin(); block.isValid(); block = block.next()) {
            QTextCursor cursor(block);
            QTextBlockFormat format = block.blockFormat();
            if (format.headingLevel() > 0) {
                format.setTopMargin(18);
                format.setBottomMargin(8);
                QTextCharFormat anchor;
                anchor.setAnchor(true);
                anchor.setAnchorNames({block.text()
                                           .toLower()
                                           .remove(QRegularExpression("[^\\w -]"))
                                           .replace(' ', '-')});
                cursor.movePosition(QTextCursor::NextCharacter, QTextCursor::KeepAnchor);
                cursor.mergeCharFormat(anchor);
            } else if (format.hasProperty(QTextFormat::BlockCodeLanguage)) {
                format.setBackground(theme.grid);
                format.setNonBreakableLines(false);
            }
            cursor.setBlockFormat(format);
        }
        for (QTextFrame* frame : document()->rootFrame()->childFrames()) {
            if (auto* table = qobject_cast<QTextTable*>(frame)) {
                rule(*table, theme.line);
            }
        }
    }
};

QTextBrowser* makeManual(QWidget* parent) {
    auto* browser = named(new ManualBrowser, "manual", "Manual");
    browser->setOpenExternalLinks(true);
    browser->setFrameShape(QFrame::NoFrame);
    QPushButton* back = makeButton("← Back", "manualBack", "link");
    QPushButton* contents = makeButton("Contents", "manualContents", "link");
    back->setEnabled(false);
    bindKey(back, QKeySequence::Back);
    QObject::connect(browser, &QTextBrowser::backwardAvailable, back, &QWidget::setEnabled);
    QObject::connect(back, &QPushButton::clicked, browser, &QTextBrowser::backward);
    QObject::connect(contents, &QPushButton::clicked, browser,
                     [browser] { browser->setSource(manualUrl("README.md#manual")); });

    auto* dialog = new QDialog(parent);
    dialog->setWindowTitle("Manual of Latency Lab");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->resize(QSize(manualWidth, 760).boundedTo(parent->screen()->availableSize() * 0.9));
    auto* links = makeRow(nullptr, 6, 8, {back, contents, Stretch{}});
    makeColumn(dialog, 0, 0, {links, browser});
    return browser;
}

} // namespace

void showManual(QWidget* parent, const QString& page) {
    auto* browser = parent->findChild<QTextBrowser*>("manual");
    browser = browser != nullptr ? browser : makeManual(parent);
    browser->window()->show();
    browser->window()->raise();
    browser->window()->activateWindow();
    browser->setSource(manualUrl(page));
    browser->setFocus();
}

} // namespace latlab::app
