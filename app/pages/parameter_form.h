// Editors for some of an activity's parameters, made from their descriptions.
#pragma once

#include "agent/protocol/parameters.h"

#include <QFormLayout>
#include <QLineEdit>
#include <functional>

class QComboBox;

namespace latlab::app {

/// Adds a labelled row whose label and editor share a tooltip.
void addField(QFormLayout* form, const QString& label, QWidget* editor, const std::string& help);

/// Outlines the field for as long as `check` throws a failure for its text.
void markWhenWrong(QLineEdit* line, std::function<void(const std::string&)> check);

class ParameterForm : public QWidget {
    Q_OBJECT

public:
    /// Each editor is named "activity.parameter".
    ParameterForm(const Activity& activity, bool prominent);

    /// As typed: checking is left to parseSettings, so wrong text is never thrown away.
    [[nodiscard]] TypedSettings typed() const;
    /// Parameters that are not named go back to their defaults.
    void fill(const TypedSettings& typed);

    void offerPeers(const QStringList& names);
    /// Hides the parameters that belong to other links, and leaves them out of what is typed.
    void showLink(const std::string& link);

    [[nodiscard]] QFormLayout* form() const { return m_form; }

signals:
    /// By the user.
    void edited();

private:
    QFormLayout* m_form;
    QComboBox* m_peers = nullptr;
    QStringList m_peerNames;
    std::string m_link = "udp";
    std::vector<std::pair<const Parameter*, QWidget*>> m_editors;
};

} // namespace latlab::app
