// What the chosen test does, with a diagram of what it times, and the tests that the target lacks.
#pragma once

#include "agent/common/wire/messages.h"
#include "app/widgets/fact_list.h"
#include "app/widgets/widgets.h"

namespace latlab::app {

class CodeBlock;

class TestIntro : public QFrame {
public:
    TestIntro();

    void showTest(const TestDescription& test, const QString& targetName, const Facts& facts);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    class Diagram;

    QLabel* m_title = makeHeading({}, 1.7);
    QLabel* m_help = makeParagraph({});
    QLabel* m_next = makeParagraph({}, "muted");
    QLabel* m_lackingTitle = makeLabel("Tests that this target cannot run", "section");
    FactList* m_lacking = named(new FactList, "lacking");
    Diagram* m_diagram;
    CodeBlock* m_code;
};

} // namespace latlab::app
