#include "tests/support/lab.h"

#include "tests/support/scratch.h"

namespace latlab::test {
namespace {

void demand(bool condition, const std::string& complaint) {
    if (!condition) {
        throw std::runtime_error(complaint);
    }
}

} // namespace

Lab::Lab(const Target& target, std::deque<std::string> answers)
    : connection(target), answers(std::move(answers)) {
    QObject::connect(&connection, &Connection::asked, [this](const Question& question) {
        questions.push_back(question);
        Answer answer;
        if (!question.fingerprint.empty()) {
            answer = trusting ? Answer("yes") : std::nullopt;
        } else if (!this->answers.empty()) {
            answer = this->answers.front();
            this->answers.pop_front();
        }
        connection.answer(answer);
    });
    QObject::connect(&connection, &Connection::changed, [this] {
        if (steps.empty() || steps.back() != connection.step()) {
            steps.push_back(connection.step());
        }
    });
}

std::string Lab::connect() {
    connection.open();
    demand(waitUntil([this] { return connection.state() != Connection::State::Connecting; }),
           "connecting did not end");
    const auto& failure = connection.failure();
    return failure ? failure->id + ": " + failure->message : "ready";
}

void Lab::start(const TypedSettings& settings, const std::vector<LoadPlan>& loads) {
    startTest("timer", settings, loads);
}

void Lab::startTest(const std::string& test, const TypedSettings& settings,
                    const std::vector<LoadPlan>& loads) {
    controller = std::make_unique<RunController>(connection, database,
                                                 makeRunRequest(test, settings, loads, "", ""));
}

void Lab::startDetached(const TypedSettings& settings, const std::vector<LoadPlan>& loads) {
    RunRequest request = makeRunRequest("timer", settings, loads, "", "");
    request.detached = true;
    controller = std::make_unique<RunController>(connection, database, request);
}

void Lab::takeUp(std::int64_t id) {
    controller = std::make_unique<RunController>(connection, database, id);
}

Run Lab::leave() const {
    controller->detach();
    return finish();
}

void Lab::awaitSamples(std::uint64_t more) const {
    const auto count = [this] {
        return controller->run() ? controller->run()->total().moments.samples : 0;
    };
    const std::uint64_t wanted = count() + more;
    demand(waitUntil([&] { return count() >= wanted || controller->failure(); }),
           "no samples came");
    demand(count() >= wanted, controller->failure() ? controller->failure()->message : "");
}

Event Lab::awaitEvent(Event::Kind kind) const {
    std::optional<Event> found;
    const auto look = [&] {
        for (const Event& event :
             controller->run() ? controller->run()->events : std::vector<Event>()) {
            found = event.kind == kind ? event : found;
        }
        return found || controller->failure();
    };
    demand(waitUntil(look) && found,
           std::string("no ") + nameIn(eventKindNames, kind) + " event came" +
               (controller->failure() ? ": " + controller->failure()->message : ""));
    return *found;
}

double Lab::awaitReading(const std::string& name) const {
    double value = 0;
    const auto look = [&] {
        for (const Reading& reading :
             controller->run() ? controller->run()->readings : std::vector<Reading>()) {
            value = reading.name == name ? reading.value : value;
        }
        return value > 0 || controller->failure();
    };
    demand(waitUntil(look) && value > 0, "no reading of " + name + " came");
    return value;
}

Run Lab::stop() const {
    controller->stop();
    return finish();
}

Run Lab::finish() const {
    demand(waitUntil([this] { return controller->phase() == RunController::Phase::Ended; },
                     std::chrono::minutes(5)),
           "the run did not end");
    demand(controller->run() != nullptr,
           controller->failure() ? controller->failure()->message : "");
    return *controller->run();
}

} // namespace latlab::test
