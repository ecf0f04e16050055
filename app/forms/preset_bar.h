// Lets the user choose a preset, and save or delete their own presets.
#pragma once

#include "app/widgets/widgets.h"
#include "core/model/presets.h"
#include "core/model/run_request.h"
#include "core/store/database_thread.h"

namespace latlab::app {

class PresetBar : public QWidget {
    Q_OBJECT

public:
    /// `request` gives what is to be saved, or throws.
    PresetBar(DatabaseThread& database, std::function<RunRequest()> request);

    /// Call this when the settings no longer match a preset.
    void leave();

signals:
    void chosen(const latlab::Preset& preset);
    void failed(const latlab::Failure& failure);

private:
    void list(std::vector<Preset> presets, const std::string& current);
    void change(const std::function<void(Database&)>& job, const std::string& current);
    void save();
    void saveAs(const RunRequest& request, const QString& proposal, const QString& note);
    void remove();
    [[nodiscard]] const Preset* ownPreset() const;

    DatabaseThread& m_database;
    std::function<RunRequest()> m_request;
    std::vector<Preset> m_presets;
    QComboBox* m_choice = named(makeComboBox(), "preset");
    QPushButton* m_delete = makeButton("Delete", "deletePreset", "link");
};

} // namespace latlab::app
