#include "app/widgets/theme.h"

#include <QApplication>
#include <QFile>
#include <QPainter>
#include <QSvgRenderer>
#include <array>

namespace latlab::app {
namespace {

QColor mixed(const QColor& from, const QColor& to, float fraction) {
    const auto between = [fraction](float a, float b) { return a + (b - a) * fraction; };
    return QColor::fromRgbF(between(from.redF(), to.redF()), between(from.greenF(), to.greenF()),
                            between(from.blueF(), to.blueF()));
}

} // namespace

Theme Theme::current() {
    return of(QApplication::palette());
}

Theme Theme::forExport(bool dark) {
    QPalette palette;
    palette.setColor(QPalette::Base, dark ? QColor(0x1b1d21) : QColor(Qt::white));
    palette.setColor(QPalette::Text, dark ? Qt::white : Qt::black);
    return of(palette);
}

Theme Theme::of(const QPalette& palette) {
    Theme theme;
    theme.card = palette.color(QPalette::Base);
    theme.text = mixed(palette.color(QPalette::Text), theme.card, 0.1F);
    theme.dark = theme.card.lightness() < theme.text.lightness();
    theme.accent = theme.dark ? QColor(0x3b82d6) : QColor(0x0b63c5);
    theme.page = mixed(palette.color(QPalette::Window), theme.card, 0.4F);
    theme.sidebar = mixed(palette.color(QPalette::Window), theme.accent, 0.035F);
    theme.line = mixed(theme.card, theme.text, 0.17F);
    theme.grid = mixed(theme.card, theme.text, 0.08F);
    theme.muted = mixed(theme.card, theme.text, 0.66F);
    theme.good = theme.dark ? QColor(0x4cc38a) : QColor(0x12794a);
    theme.caution = theme.dark ? QColor(0xe8b04a) : QColor(0xb97800);
    theme.bad = theme.dark ? QColor(0xff7b72) : QColor(0xc4302b);
    theme.undecided = theme.dark ? QColor(0xc4a2ff) : QColor(0x7038c8);
    return theme;
}

QPen Theme::seriesPen(std::size_t index) const {
    // Okabe and Ito's palette, with its yellow darkened on white and its black as grey.
    constexpr std::array<QRgb, 8> onLight{0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7,
                                          0x56b4e9, 0xd55e00, 0xa89c00, 0x555555};
    constexpr std::array<QRgb, 8> onDark{0x56b4e9, 0xe69f00, 0x00b886, 0xcc79a7,
                                         0x2a86c9, 0xe5701a, 0xf0e442, 0xbbbbbb};
    constexpr std::array patterns{Qt::SolidLine, Qt::DashLine, Qt::DotLine, Qt::DashDotLine};
    // Width zero is one device pixel. Anything wider is many times slower to draw.
    return {QColor((dark ? onDark : onLight).at(index % 8)), 0, patterns.at(index / 8 % 4)};
}

QString Theme::styleSheet() const {
    QFile file(":/resources/window.qss");
    QString sheet = file.open(QIODevice::ReadOnly) ? QString::fromUtf8(file.readAll()) : QString();
    const std::initializer_list<std::pair<const char*, QColor>> colours{
        {"@page;", page},
        {"@card;", card},
        {"@sidebar;", sidebar},
        {"@line;", line},
        {"@grid;", grid},
        {"@text;", text},
        {"@muted;", muted},
        {"@faint;", mixed(card, text, 0.38F)},
        {"@accent;", accent},
        {"@accentHover;", accent.darker(115)},
        {"@selection;", mixed(card, accent, dark ? 0.35F : 0.17F)},
        {"@undecided;", undecided},
        {"@undecidedWash;", mixed(card, undecided, dark ? 0.18F : 0.1F)},
        {"@good;", good},
        {"@goodWash;", mixed(card, good, 0.13F)},
        {"@caution;", caution},
        {"@cautionWash;", mixed(card, caution, 0.12F)},
        {"@bad;", bad},
        {"@badWash;", mixed(card, bad, 0.1F)}};
    for (const auto& [name, colour] : colours) {
        sheet.replace(name, colour.name() + ';');
    }
    return sheet;
}

QColor withAlpha(QColor colour, int alpha) {
    colour.setAlpha(alpha);
    return colour;
}

void applyAppearance(Appearance appearance) {
    if (appearance == Appearance::Desktop) {
        QApplication::setPalette(QPalette()); // an empty palette restores the desktop's colours
        return;
    }
    const bool dark = appearance == Appearance::Dark;
    const Theme theme = Theme::forExport(dark);
    const QColor window(dark ? 0x26292e : 0xefefef);
    QPalette palette;
    const QPalette shades(window, window);
    for (const auto role : {QPalette::Window, QPalette::Button, QPalette::Light, QPalette::Midlight,
                            QPalette::Mid, QPalette::Dark}) {
        palette.setColor(role, shades.color(role));
    }
    for (const auto role :
         {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
        palette.setColor(role, dark ? QColor(0xf2f2f2) : QColor(Qt::black));
        palette.setColor(QPalette::Disabled, role, mixed(theme.card, theme.text, 0.45F));
    }
    palette.setColor(QPalette::Base, theme.card);
    palette.setColor(QPalette::AlternateBase, theme.grid);
    palette.setColor(QPalette::ToolTipBase, theme.card);
    palette.setColor(QPalette::PlaceholderText, mixed(theme.card, theme.text, 0.5F));
    palette.setColor(QPalette::Highlight, theme.accent);
    palette.setColor(QPalette::HighlightedText, Qt::white);
    palette.setColor(QPalette::Link, dark ? theme.accent.lighter(125) : theme.accent);
    QApplication::setPalette(palette);
}

QIcon swatchIcon(QPen pen) {
    QPixmap pixmap(32, 32);
    pixmap.fill(Qt::transparent);
    QPainter painter(&pixmap);
    pen.setWidth(pen.style() == Qt::SolidLine ? 8 : 4);
    pen.setCapStyle(Qt::FlatCap);
    painter.setPen(pen);
    painter.drawLine(0, 16, 32, 16);
    painter.end();
    return pixmap;
}

QIcon applicationIcon() {
    QPixmap pixmap(128, 128);
    pixmap.fill(Qt::transparent);
    QPainter painter(&pixmap);
    QSvgRenderer(QString(":/resources/latlab.svg")).render(&painter); // needs no plugin
    painter.end();
    return pixmap;
}

} // namespace latlab::app
