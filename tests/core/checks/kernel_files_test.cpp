// Reading /proc/interrupts, kernel configurations and CPU masks.
#include "core/checks/interrupts.h"
#include "core/checks/report.h"
#include "tests/support/catch.h"
#include "tests/support/files.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"

#include <numeric>
#include <random>

using namespace latlab;
using namespace latlab::test;

namespace {

/// Other people's files, which are no part of the project.
std::string corpusFile(const std::string& name) {
    return readFile(corpusFolder() + '/' + name);
}

const InterruptRow& rowOf(const InterruptTable& table, const std::string& label) {
    return table.rows.at(std::ranges::find(table.rows, label, &InterruptRow::label) -
                         table.rows.begin());
}

Finding configFinding(const std::string& text, const std::string& id) {
    const auto findings = judgeConfig({text, "config"}).findings;
    return findings.at(std::ranges::find(findings, id, &Finding::id) - findings.begin());
}

} // namespace

TEST_CASE("the forms of the interrupt table are read") {
    const InterruptTable table =
        parseInterrupts("      CPU0   CPU2\n"
                        "  5:  1  4294967295  IR-PCI-MSI 512-edge   ahci, 2 disks\n"
                        "  6:  3  4  GICv3  30 Level\n"
                        "  7:  5  6  8250 uart\n"
                        "IPI1:10 11 12  Function calls\n"
                        "FIQ:   usb_fiq\nERR:  9\n");
    CHECK(table.cpus == CpuList{0, 2});
    CHECK(rowOf(table, "5").name == "ahci, 2 disks");
    CHECK(countSince(rowOf(table, "5").counts[1], 4) == 5);
    CHECK(rowOf(table, "6").name.empty());
    CHECK(rowOf(table, "7").name == "8250 uart");
    CHECK(rowOf(table, "IPI1").counts == std::vector<std::uint64_t>{10, 12});
    CHECK(rowOf(table, "ERR").counts.empty());
    CHECK(parseInterrupts("no table: 1 2").rows.empty());
}

TEST_CASE("other people's interrupt tables are read") {
    const auto [file, cpus, devices, sum, label, name] =
        GENERATE(table<const char*, int, int, std::uint64_t, const char*, const char*>({
            {"aarch64-8cpu-gicv3.txt", 8, 51, 65467063241, "65", "eth0-Tx-Rx-7"},
            {"arm-mt6589-1cpu-online.txt", 1, 60, 485525, "126", "mt_emi_mpu, spc, mt6577_devapc"},
            {"arm9-sep4020-no-chip-column.txt", 1, 9, 31401, "1", "4020KEY"},
            {"x86-16cpu.txt", 16, 27, 219944003, "27", "idma64.0, i2c_designware.0"},
            {"x86-40cpu.txt", 40, 229, 61773190438, "25", "PCIe PME, pciehp"},
        }));
    const std::string text = corpusFile("proc-interrupts/" + std::string(file));
    SKIP_UNLESS(!text.empty(), "the corpus is absent")
    const InterruptTable table = parseInterrupts(text);
    CHECK(std::ssize(table.cpus) == cpus);
    int count = 0;
    std::uint64_t total = 0;
    for (const InterruptRow& row : table.rows) {
        count += row.number ? 1 : 0;
        total = std::accumulate(row.counts.begin(), row.counts.end(), total);
        CHECK((!row.number || (!row.name.empty() && std::ssize(row.counts) == cpus)));
    }
    CHECK(count == devices);
    CHECK(total == sum);
    CHECK(rowOf(table, label).name == name);
}

TEST_CASE("other people's kernel configurations are judged") {
    const auto [file, model, debugging, named] =
        GENERATE(table<const char*, const char*, Status, const char*>(
            {{"fedora-aarch64-rt-lock-debugging", "PREEMPT_RT is", Status::Fail,
              "CONFIG_PROVE_LOCKING"},
             {"ni-arm-4.8-rt-full", "PREEMPT_RT_FULL", Status::Pass, "are off"},
             {"rpi4-arm64-5.15-preempt-rt", "PREEMPT_RT is", Status::Warn,
              "CONFIG_IRQSOFF_TRACER"}}));
    const std::string text = corpusFile("kernel-config/" + std::string(file) + ".config");
    SKIP_UNLESS(!text.empty(), "the corpus is absent")
    CHECK(configFinding(text, "preemption").status == Status::Pass);
    CHECK_THAT(configFinding(text, "preemption").found, has(model));
    CHECK(configFinding(text, "hrtimers").status == Status::Pass);
    CHECK(configFinding(text, "debug-options").status == debugging);
    CHECK_THAT(configFinding(text, "debug-options").found,
               has(named) && !has("LOCKDEP") && !has("SLUB"));
}

TEST_CASE("a partial configuration leaves unknown what it does not say") {
    const std::string header = "# Automatically generated file; DO NOT EDIT.\n";
    for (const char* id : {"preemption", "hrtimers", "debug-options"}) {
        CHECK(configFinding("# CONFIG_PROVE_LOCKING is not set", id).status == Status::Unknown);
        CHECK(configFinding(header + "CONFIG_SMP=y", id).status == Status::Unknown); // cut short
    }
    const std::string whole = header + "CONFIG_LOCKDEP_SUPPORT=y\nCONFIG_TRACING_SUPPORT=y\n";
    CHECK(configFinding(whole, "debug-options").status == Status::Pass);
    CHECK(configFinding(whole, "hrtimers").status == Status::Fail);
    CHECK(configFinding(whole + "# CONFIG_PREEMPT_RT is not set", "preemption").status ==
          Status::Fail);
    CHECK_THAT(configFinding(whole + "CONFIG_PREEMPT_LAZY=y", "preemption").found, has("(lazy)"));
    CHECK_THAT(configFinding(whole + "CONFIG_EVL=y", "preemption").found, has("EVL co-kernel"));
}

TEST_CASE("a configuration is read however it was saved and refused if it is none") {
    const Scratch scratch;
    const auto gzipped = [&](const std::string& text) {
        return execute({"gzip", "-c", scratch.write("config", text)}).output;
    };
    const std::string line = "CONFIG_PREEMPT_RT=y";
    std::string wide = "\xff\xfe";
    for (const char c : line) {
        wide += {c, '\0'};
    }
    for (const std::string& bytes :
         {gzipped(line), "\xef\xbb\xbf" + line + "\r\n", "#\r" + line + '\r', wide}) {
        CHECK(KernelConfig(bytes, "config").has("PREEMPT_RT"));
    }
    const auto refusal = [](const std::string& bytes) {
        return failureOf([&] { return KernelConfig(bytes, "config"); }).message;
    };
    CHECK_THAT(refusal(gzipped(line).substr(0, 24)), has("cut short"));
    CHECK_THAT(refusal(gzipped(std::string(9U << 20U, 'x'))), has("8 MiB"));
    CHECK_THAT(refusal("hello"), has("no CONFIG_"));
    CHECK_THAT(failureOf([] { KernelConfig::fromFile("/dev/zero"); }).message, has("8 MiB"));
}

TEST_CASE("CPU masks are written as the kernel reads them") {
    CHECK(formatCpuMask({0, 33}) == "2,00000001");
    CHECK(cpusInMask("00000000,000000f0") == CpuList{4, 5, 6, 7});
    CHECK_FALSE(cpusInMask("0x3"));
    std::mt19937 random(7);
    for (int round = 0; round < 200; ++round) {
        CpuList cpus;
        for (auto cpu = random() % 70; cpu < maxCpus; cpu += 1 + random() % (round * 8 + 1)) {
            cpus.push_back(static_cast<int>(cpu));
        }
        REQUIRE(cpusInMask(formatCpuMask(cpus)) == cpus);
    }
}
