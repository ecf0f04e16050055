#include "app/plots/plot_look.h"

namespace latlab::app {
namespace {

struct LookHash {
    double pixelRatio;
    std::size_t value = 0;

    void add(const auto&... parts) { value = qHashMulti(value, parts...); }

    void addPoint(const QPointF& point) {
        constexpr std::size_t prime = 1'000'003;
        for (const double coordinate : {point.x(), point.y()}) {
            value = value * prime + static_cast<std::size_t>(std::lrint(coordinate * pixelRatio));
        }
    }

    void addCurve(QCPAbstractPlottable& curve) {
        add(curve.visible(), curve.pen().color().rgba(), curve.brush().color().rgba());
        const QCPPlottableInterface1D* points = curve.visible() ? curve.interface1D() : nullptr;
        for (int i = 0; points != nullptr && i < points->dataCount(); ++i) {
            addPoint(points->dataPixelPosition(i));
        }
    }

    void addItem(const QCPAbstractItem& item) {
        add(item.visible());
        if (!item.visible()) {
            return;
        }
        for (const QCPItemPosition* position : item.positions()) {
            addPoint(position->pixelPosition());
        }
        if (const auto* text = qobject_cast<const QCPItemText*>(&item)) {
            add(text->text(), text->color().rgba());
        }
    }
};

} // namespace

std::size_t lookOf(QCustomPlot& plot) {
    LookHash hash{plot.devicePixelRatioF()};
    for (QCPAxisRect* area : plot.axisRects()) {
        hash.addPoint(area->topLeft());
        hash.addPoint(area->bottomRight());
        for (const QCPAxis* axis : area->axes()) {
            hash.add(axis->visible(), axis->ticks(), axis->label(), axis->tickVectorLabels());
            for (const double tick : axis->tickVector()) {
                hash.addPoint({axis->coordToPixel(tick), 0});
            }
        }
    }
    for (int i = 0; i < plot.plottableCount(); ++i) {
        hash.addCurve(*plot.plottable(i));
    }
    for (int i = 0; i < plot.itemCount(); ++i) {
        hash.addItem(*plot.item(i));
    }
    return hash.value;
}

} // namespace latlab::app
