// The editor of figures and reports. It saves or copies an export of any format.
#pragma once

#include "app/views/export_form.h"
#include "app/widgets/banner.h"
#include "core/store/database_thread.h"

namespace latlab::app {

class ExportPreview;

class ExportDialog : public QDialog {
public:
    /// It opens at once, and deletes itself when it is closed.
    ExportDialog(QWidget* parent, DatabaseThread& database, std::vector<Run> runs,
                 const TypedFigure& start = {}, FigureView view = {});

    void setFormat(ExportFormat format) { m_form->setFormat(format); }
    /// Waits for a file that is being written. The dialog stays open if the write fails.
    void reject() override;

private:
    /// Returns false, and shows why, if the settings are wrong.
    bool preview();
    void previewText();
    /// These two count the jobs that closing has to wait for.
    void beginWork();
    void endWork(const std::optional<Failure>& failure);
    void chooseFile(const ExportFormatInfo& format);
    void saveTo(const QString& path, const ExportFormatInfo& format);
    void openSettings();
    void copy();
    OnFailure showFailure();

    DatabaseThread& m_database;
    std::shared_ptr<const std::vector<Run>> m_runs;
    FigureView m_view;
    QTimer m_previewTimer;
    int m_previewNumber = 0; ///< Text that arrives for an older preview is dropped.
    std::pair<const ExportFormatInfo*, TypedFigure> m_previewed;
    int m_working = 0;
    bool m_closing = false;
    ExportForm* m_form;
    ExportPreview* m_preview;
    QWidget* m_settingsButtons = new QWidget;
    QLabel* m_status = named(makeLabel({}, "good"), "exportStatus");
    QPushButton* m_copy = makeButton("Copy", "copy");
    QPushButton* m_save = makeButton("Save…", "save", "primary");
    Banner* m_failure = new Banner("exportFailure");
};

} // namespace latlab::app
