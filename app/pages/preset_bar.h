// The choice of a preset, and the saving and deleting of the user's own.
#pragma once

#include "core/store/library.h"

#include <QWidget>

class QComboBox;
class QPushButton;

namespace latlab::app {

class PresetBar : public QWidget {
    Q_OBJECT

public:
    /// `request` gives what is to be saved, or throws.
    PresetBar(Library& library, std::function<RunRequest()> request);

    /// For when the settings are no longer a preset's.
    void leave();

signals:
    void chosen(const latlab::Preset& preset);
    void failed(const latlab::Failure& failure);

private:
    void list(std::vector<Preset> presets, const std::string& current);
    void change(const std::function<void(Store&)>& job, const std::string& current);
    void save();
    void saveAs(const RunRequest& request, const QString& proposal, const QString& note);
    void remove();
    [[nodiscard]] const Preset* ownPreset() const;

    Library& m_library;
    std::function<RunRequest()> m_request;
    std::vector<Preset> m_presets;
    QComboBox* m_choice;
    QPushButton* m_delete;
};

} // namespace latlab::app
