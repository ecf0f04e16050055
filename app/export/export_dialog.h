// Shows what an export will look like, and saves or copies it.
#pragma once

#include "app/export/export_form.h"
#include "app/window/banner.h"
#include "core/store/library.h"

namespace latlab::app {

class ExportDialog : public QDialog {
public:
    /// It opens at once, and deletes itself when it is closed.
    ExportDialog(QWidget* parent, Library& library, std::vector<Run> runs,
                 const SheetOptions& start = {});

    /// It waits for a file that is being written, and stays if that fails.
    void reject() override;

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void preview();
    void showPicture(QImage image);
    void showText(const std::string& text);
    /// Passes the chosen format's file on, from another thread, and then says that it is done.
    void produce(const std::function<void(const std::string&)>& use,
                 const std::function<void(const std::string&)>& done);
    void chooseFile();
    void saveTo(const QString& path);
    void copy();
    OnFailure showFailure();

    Library& m_library;
    std::shared_ptr<const std::vector<Run>> m_runs;
    QTimer m_previewTimer;
    int m_previewNumber = 0; ///< A text that arrives for an earlier one is dropped.
    int m_working = 0;
    bool m_closing = false;
    ExportForm* m_form;
    QStackedWidget* m_previews = new QStackedWidget;
    QScrollArea* m_scroller = new QScrollArea;
    QLabel* m_picture = makeLabel({});
    QPlainTextEdit* m_text = new QPlainTextEdit;
    QLabel* m_status = makeLabel({}, "good");
    QPushButton* m_copy = makeButton("Copy", "copy");
    QPushButton* m_save = makeButton("Save…", "save", "primary");
    Banner* m_failure = new Banner("exportFailure");
};

} // namespace latlab::app
