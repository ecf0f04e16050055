// One pendulum, drawn with its name and its statistics. All of it scales with the widget.
#pragma once

#include "app/widgets/theme.h"
#include "core/pendulum/frame_sequence.h"

#include <QWidget>

namespace latlab::app {

struct Scene {
    QString title;
    QString detail;
    std::size_t colour = 0; ///< The position of the series whose colour is used.
    Pose pose{};
    std::vector<PoleState> trail{}; ///< The most recent states, oldest first.
    QString alarm{};
    /// Each a name and a value. The last is shown large, in red if `hasFallen`.
    std::vector<std::pair<QString, QString>> statistics{};
    bool hasFallen = false;
};

class Stage : public QWidget {
public:
    explicit Stage(std::size_t series);

    void showScene(Scene scene);
    [[nodiscard]] const Scene& scene() const { return m_scene; }

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    [[nodiscard]] QFont sized(double scale, bool bold = false) const;
    [[nodiscard]] double unit() const;
    void paintTexts(QPainter& painter, const Theme& theme) const;
    void paintAlarm(QPainter& painter, const Theme& theme, const QRectF& area) const;
    void paintRig(QPainter& painter, const Theme& theme, const QRectF& area) const;

    Scene m_scene;
};

} // namespace latlab::app
