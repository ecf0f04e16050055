// The window's colours and style, derived from the system's light or dark palette.
#pragma once

#include <QColor>
#include <QIcon>
#include <QPalette>
#include <QPen>

namespace latlab::app {

struct Theme {
    bool dark = false;
    QColor page;
    QColor card;
    QColor sidebar;
    QColor line;
    QColor grid;
    QColor text;
    QColor muted;
    QColor accent;
    QColor good;
    QColor caution;
    QColor bad;
    QColor undecided; ///< For a deadline that has no verdict.

    static Theme current();
    /// The same on every desktop.
    static Theme forExport(bool dark);
    static Theme of(const QPalette& palette);

    /// Colours that stay distinct with colour blindness. After eight, the line pattern changes.
    [[nodiscard]] QPen seriesPen(std::size_t index) const;
    [[nodiscard]] QPen totalPen() const { return {dark ? QColor(0xb9a5ff) : QColor(0x4b2e9e), 0}; }
    [[nodiscard]] QString styleSheet() const;
};

/// `alpha` is from 0, which is invisible, to 255.
QColor withAlpha(QColor colour, int alpha);

enum class Appearance { Desktop, Light, Dark };
/// Sets the application's palette, which the theme follows.
void applyAppearance(Appearance appearance);

QIcon applicationIcon();
/// A piece of a curve, for a legend.
QIcon swatchIcon(QPen pen);

} // namespace latlab::app
