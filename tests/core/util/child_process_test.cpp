// Commands on this computer, through their standard streams.
#include "core/util/child_process.h"
#include "tests/support/catch.h"

#include <sys/socket.h>

using namespace latlab;

TEST_CASE("a message a little longer than the buffer reaches a slow child whole") {
    const auto [ours, theirs] = socketPair();
    std::string message(1U << 22U, 'x');
    message.resize(send(ours.get(), message.data(), message.size(), MSG_DONTWAIT) + 100);
    ChildProcess child({"sh", "-c", "sleep 0.2; wc -c"});
    CHECK(child.write(message));
    CHECK(readToEnd(child, std::chrono::seconds(60), {}).output ==
          std::to_string(message.size()) + '\n');
}
