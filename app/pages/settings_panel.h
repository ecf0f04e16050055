// What to measure: a preset, a test with the settings that matter, and the loads.
#pragma once

#include "core/lab/connection.h"
#include "core/store/library.h"

#include <QScrollArea>

class QLabel;
class QLineEdit;

namespace latlab::app {

class KeepBox;
class LoadList;
class PresetBar;
class TestForm;

class SettingsPanel : public QScrollArea {
    Q_OBJECT

public:
    explicit SettingsPanel(Library& library);

    /// Throws a failure that names the wrong setting.
    [[nodiscard]] RunRequest request() const;
    [[nodiscard]] TestForm& testForm() const { return *m_test; }
    [[nodiscard]] LoadList& loads() const { return *m_loads; }

    /// Changes these settings of the test, and no others.
    void set(const TypedSettings& typed);
    /// Changes the test and all its settings.
    void setTest(const std::string& test, const TypedSettings& typed);
    void fill(const RunRequest& request);
    /// Shows a run that is going on, with the loads that are on now.
    void fill(const RunRequest& request, const Run* run);

    /// Says whether, and how well, a run could go on alone there.
    void showTarget(const Connection& connection);

    /// During a run, only loads can be switched.
    void setMeasuring(bool measuring);

signals:
    void changed();
    /// The user has chosen a test or a preset.
    void testChosen();
    void failed(const latlab::Failure& failure);

private:
    void applyPreset(const Preset& preset);
    void leavePreset();
    QWidget* buildKeeping();

    QLineEdit* m_deadline;
    QLineEdit* m_name;
    PresetBar* m_presets;
    TestForm* m_test;
    LoadList* m_loads;
    KeepBox* m_keep;
    QLineEdit* m_folder;
    QWidget* m_folderRow;
    QLabel* m_logout;
    bool m_cpusFromPreset = false;
};

} // namespace latlab::app
