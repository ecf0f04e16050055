// Editors for some parameters of a test or a load, generated from its description.
#pragma once

#include "agent/common/catalog/parameters.h"
#include "app/widgets/widgets.h"

#include <QFormLayout>
#include <functional>

namespace latlab::app {

/// Adds a labelled row whose label and editor share a tooltip.
void addField(QFormLayout* form, const QString& label, QWidget* editor, const std::string& help);
/// A field for a program, with the button that lists the target's processes.
QWidget* withPickButton(QLineEdit* line, const std::function<void()>& pick);

/// Outlines the field for as long as `check` throws a failure for its text.
void markWhenWrong(QLineEdit* line, std::function<void(const std::string&)> check);

class ParameterForm : public QWidget {
    Q_OBJECT

public:
    /// Each editor is named "description.parameter".
    ParameterForm(const Description& description, bool prominent);

    /// As typed: checking is left to parseSettings, so wrong text is never thrown away.
    [[nodiscard]] TypedSettings typed() const;
    /// Parameters that are not named go back to their defaults.
    void fill(const TypedSettings& typed);

    void offerPeers(const QStringList& names);
    /// Hides the parameters of other link types, and leaves them out of typed().
    void showLink(const std::string& link);

    [[nodiscard]] QFormLayout* form() const { return m_form; }

signals:
    /// Emitted only for the user's changes.
    void edited();
    /// The user wants to pick one of the target's processes for this field.
    void processWanted(QLineEdit* field);

private:
    QWidget* withOffers(QLineEdit* line, Parameter::Offers offers);

    QFormLayout* m_form;
    QComboBox* m_peers = nullptr;
    QStringList m_peerNames;
    std::string m_link = "udp";
    std::vector<std::pair<const Parameter*, QWidget*>> m_editors;
};

} // namespace latlab::app
