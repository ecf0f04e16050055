// What to measure: a preset, a test with its main settings, and the loads.
#pragma once

#include "app/forms/own_values.h"
#include "app/widgets/widgets.h"
#include "core/model/requirement.h"
#include "core/model/run.h"
#include "core/session/connection.h"
#include "core/store/database_thread.h"

#include <QScrollArea>

namespace latlab::app {

class KeepBox;
class LoadList;
class PresetBar;
class TestForm;

class SettingsPanel : public QScrollArea {
    Q_OBJECT

public:
    explicit SettingsPanel(DatabaseThread& database);

    /// Throws a failure that names the wrong setting.
    [[nodiscard]] RunRequest request() const;
    [[nodiscard]] TestForm& testForm() const { return *m_test; }
    [[nodiscard]] LoadList& loads() const { return *m_loads; }

    /// Changes these settings of the test, and no others.
    void set(const TypedSettings& typed);
    /// Replaces all that one requirement gave by what another states.
    void require(const Requirement& before, const Requirement& now);
    /// Changes the test and all its settings.
    void setTest(const std::string& test, const TypedSettings& typed);
    void fill(const RunRequest& request);
    /// Shows a run that is going on, with the loads that are on now.
    void fill(const RunRequest& request, const Run* run);

    /// Shows whether, and how well, a detached run would work on this target.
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

    QLineEdit* m_deadline = makeLine("deadline", {});
    QLineEdit* m_name = makeLine("name", "automatic");
    PresetBar* m_presets;
    TestForm* m_test;
    LoadList* m_loads;
    KeepBox* m_keep;
    QLineEdit* m_folder = makeLine("recordFolder", "memory, or e.g. /var/tmp");
    QWidget* m_folderRow = new QWidget;
    QLabel* m_logout = named(makeParagraph({}, "bad"), "logoutWarning");
    OwnValues m_ownValues;
    bool m_cpusFromPreset = false;
};

} // namespace latlab::app
