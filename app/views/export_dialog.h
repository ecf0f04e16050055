// Shows what an export will look like, and saves or copies it.
#pragma once

#include "app/views/export_form.h"
#include "app/widgets/banner.h"
#include "core/store/database_thread.h"

namespace latlab::app {

class ExportDialog : public QDialog {
public:
    /// It opens at once, and deletes itself when it is closed.
    ExportDialog(QWidget* parent, DatabaseThread& database, std::vector<Run> runs,
                 const SheetOptions& start = {});

    void setFormat(ExportFormat format) { m_form->setFormat(format); }
    /// Waits for a file that is being written. The dialog stays open if the write fails.
    void reject() override;

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void preview();
    void showPicture(QImage image);
    void showText(const std::string& text);
    /// Builds the file and passes it to `use` on another thread, then reports that it is done.
    void produce(const std::function<void(const std::string&)>& use,
                 const std::function<void(const std::string&)>& done);
    void chooseFile();
    void saveTo(const QString& path);
    void copy();
    OnFailure showFailure();

    DatabaseThread& m_database;
    std::shared_ptr<const std::vector<Run>> m_runs;
    QTimer m_previewTimer;
    int m_previewNumber = 0; ///< Text that arrives for an older preview is dropped.
    int m_working = 0;
    bool m_closing = false;
    ExportForm* m_form;
    QStackedWidget* m_previews = new QStackedWidget;
    QScrollArea* m_scroller = named(new QScrollArea, "previewArea", "Preview");
    QLabel* m_picture = named(makeLabel({}), "preview");
    QPlainTextEdit* m_text = named(new QPlainTextEdit, "textPreview", "Preview");
    QLabel* m_status = named(makeLabel({}, "good"), "exportStatus");
    QPushButton* m_copy = makeButton("Copy", "copy");
    QPushButton* m_save = makeButton("Save…", "save", "primary");
    Banner* m_failure = new Banner("exportFailure");
};

} // namespace latlab::app
