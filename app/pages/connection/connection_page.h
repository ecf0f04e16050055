// The Connection page: adds or changes a target, connects to it, and shows what it is.
#pragma once

#include "app/widgets/banner.h"
#include "core/session/target_list.h"

namespace latlab::app {

class BoardFileCard;
class FactList;
class PracticeForm;
class StepsView;
class TargetForm;

class ConnectionPage : public QFrame {
    Q_OBJECT

public:
    explicit ConnectionPage(TargetList& targets);

    void startAdding(bool practice);
    void stopAdding();
    /// The number of changes that disconnecting would undo.
    void setTemporaryChanges(int temporaryChanges);

signals:
    void guideRequested();
    void measureRequested();

private:
    QWidget* buildFormCard();
    QWidget* buildStateCard();
    void submit();
    void remove();
    void refresh();
    void refreshTexts();

    TargetList& m_targets;
    QPointer<Connection> m_shown; ///< The connection that the form was filled from.
    int m_temporaryChanges = 0;
    bool m_adding = false;
    bool m_practice = false; ///< True if the practice board's form is shown.

    QLabel* m_heading = makeHeading({}, 1.7);
    QLabel* m_hint = makeParagraph({}, "muted");
    QPushButton* m_connect = makeButton("Save and connect", "connect", "primary");
    QPushButton* m_disconnect = makeButton({}, "disconnect");
    QPushButton* m_remove = makeButton("Remove…", "remove");
    QPushButton* m_guide = makeButton("Start the guide →", "goGuide", "primary");
    QPushButton* m_measure = makeButton("Just measure", "goMeasure", "link");
    Banner* m_formFailure = new Banner("formFailure");
    Banner* m_linkFailure = new Banner("linkFailure");
    TargetForm* m_form;
    PracticeForm* m_practiceForm;
    BoardFileCard* m_boardFile;
    StepsView* m_steps;
    FactList* m_facts;
    QWidget* m_stateCard = nullptr;
};

} // namespace latlab::app
