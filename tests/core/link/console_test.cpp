// The frames and the addresses of a serial console.
#include "agent/common/wire/console_frames.h"
#include "core/link/console_port.h"
#include "tests/support/catch.h"
#include "tests/support/samples.h"

using namespace latlab;
using namespace latlab::test;

TEST_CASE("every line crosses a damaged console whole, once and in order") {
    for (std::uint64_t seed = 0; seed < 40; ++seed) {
        CAPTURE(seed);
        Random random(seed);
        std::array ends{ConsoleFrames(ConsoleFrames::End::Lab, 11'520),
                        ConsoleFrames(ConsoleFrames::End::Board, 11'520)};
        std::array<std::vector<std::string>, 2> sent;
        std::array<std::vector<std::string>, 2> taken;
        for (std::size_t i = 0; i < 120; ++i) {
            std::string& line = sent.at(i % 2).emplace_back(random() % 2500, ',');
            std::ranges::generate(line, [&] {
                return random() % 4 == 0 ? static_cast<char>(random()) : "0,19,,"[random() % 6];
            });
            ends.at(i % 2).send(ConsoleLine::Data, line);
        }
        for (std::int64_t nowNs = 0; taken != sent; nowNs += 20'000'000) {
            REQUIRE(nowNs < 600'000'000'000);
            for (std::size_t from = 0; from < 2; ++from) {
                std::string frame = ends.at(from).nextFrame(nowNs).value_or("\n");
                REQUIRE(std::ranges::all_of(frame, [](unsigned char byte) {
                    return byte == '\n' || (byte >= ' ' && byte != 0x7f);
                }));
                ends.at(from).hear(random() % 20 == 0 ? frame : "", nowNs); // an echo
                if (random() % 5 == 0) {
                    frame.replace(
                        random() % frame.size(), random() % 3,
                        std::array{"", "?", "#<#>", "[ 1.000000] eth0: up\r\n"}.at(random() % 4));
                }
                ends.at(1 - from).hear(frame, nowNs);
                while (const auto line = ends.at(1 - from).take()) {
                    taken.at(from).push_back(line->second);
                }
            }
        }
    }
}

TEST_CASE("a console's address has a user, a port, a speed and its silence") {
    const auto canonical = [](const char* address) { return consoleAt(address).value().address(); };
    CHECK(canonical("/dev/ttyUSB0") == "/dev/ttyUSB0:115200");
    CHECK(canonical("pi@/dev/ttyS0:9600,silent") == "pi@/dev/ttyS0:9600,silent");
    CHECK(consoleAt("/dev/serial/by-path/pci-0000:00:14.0-usb-0:2:1.0-port0")
              .value()
              .port.ends_with("port0"));
    CHECK_FALSE(consoleAt("root@board:22"));
    CHECK_FALSE(consoleAt("via ssh a@/b"));
    for (const char* address : {"/dev/ttyS0:300", "a b@/dev/ttyS0", "/dev/ttyS0,quiet"}) {
        CHECK(failureOf([&] { checkAddress(address); }).id == "bad-address");
    }
}

TEST_CASE("a boot loader is known by its countdown or its prompt, until the kernel follows") {
    for (const char* text :
         {"\r\n=> ", "U-Boot# ", "\nZynqMP> ", "grub> ", "Hit any key to stop autoboot:  2 ",
          "\nU-Boot 2024.01 (Jan 1)\r\nDRAM: 1 GiB", "barebox@Phytec phyCORE:/ "}) {
        CAPTURE(text);
        CHECK(endsInBootLoader(text));
    }
    for (const char* text : {"", "root@board:~# ", "a => b\n# ",
                             "U-Boot 2024.01\nHit any key to stop autoboot: 0\n\nboard login: "}) {
        CAPTURE(text);
        CHECK_FALSE(endsInBootLoader(text));
    }
}
