// Each effect's ratio with its confidence interval, on a logarithmic axis around "no change".
#pragma once

#include "app/widgets/theme.h"
#include "core/experiment/experiment_text.h"

#include <QWidget>

namespace latlab::app {

class EffectsPicture {
public:
    EffectsPicture() = default;
    explicit EffectsPicture(const Experiment& experiment);

    [[nodiscard]] int rows() const { return static_cast<int>(m_effects.size()); }
    [[nodiscard]] int heightWith(const QFontMetrics& font) const;
    /// The chart as text, with one line for each effect.
    [[nodiscard]] QString text() const;
    /// Uses the painter's font.
    void paint(QPainter& painter, const QRect& area, const Theme& theme) const;

private:
    [[nodiscard]] int widthOf(const QFontMetrics& font, std::size_t column) const;
    /// The natural logarithm of the ratio at the axis' right end.
    [[nodiscard]] double reach() const;
    void paintAxis(QPainter& painter, const QRect& plot, const Theme& theme) const;

    std::vector<Effect> m_effects;
    TextTable m_table{{}};
    bool m_search = false;
};

class EffectsChart : public QWidget {
public:
    EffectsChart();
    void showEffects(const Experiment& experiment);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    EffectsPicture m_picture;
};

} // namespace latlab::app
