// The period and the pole's length, which all scenes share.
#pragma once

#include "agent/common/catalog/parameters.h"
#include "app/widgets/widgets.h"

#include <QVariantMap>

namespace latlab::app {

class SceneSettings : public QWidget {
    Q_OBJECT

public:
    SceneSettings();

    [[nodiscard]] TypedSettings typed() const;
    /// As the window remembers them between starts.
    [[nodiscard]] QVariantMap remembered() const;
    /// A value that is missing or wrong is left as it is.
    void restore(const QVariantMap& values);

signals:
    void edited();
    void returnPressed();

private:
    void addSetting(QBoxLayout* row, const std::string& name, const QString& label);

    std::map<std::string, QLineEdit*> m_fields;
};

} // namespace latlab::app
