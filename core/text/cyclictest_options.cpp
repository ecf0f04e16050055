// Reads a cyclictest command by the rules of process_options() in rt-tests.
#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"
#include "core/text/cyclictest_line.h"

#include <QRegularExpression>
#include <algorithm>
#include <array>
#include <cctype>
#include <getopt.h>

namespace latlab {
namespace {

/// The options that have no letter. Those of Output only shape what cyclictest prints.
enum LongOption { Policy = 256, Spread, LeaveSystem, IdleState, Latency, Output, Unmatched };

/// The options of rt-tests 2.x, and those that earlier releases had.
constexpr const char* shortOptions =
    "-:a::A::b:Bc:Cd:D:EfF:h:H:i:Il:mMnNo:O:p:PqrRsSt::T:uUvwWxXy:";
constexpr std::array<option, 45> longOptions{{
    {"affinity", 2, nullptr, 'a'},
    {"aligned", 2, nullptr, 'A'},
    {"breaktrace", 1, nullptr, 'b'},
    {"clock", 1, nullptr, 'c'},
    {"dbg_cyclictest", 0, nullptr, Output},
    {"deepest-idle-state", 1, nullptr, IdleState},
    {"default-system", 0, nullptr, LeaveSystem},
    {"distance", 1, nullptr, 'd'},
    {"duration", 1, nullptr, 'D'},
    {"fifo", 1, nullptr, 'F'},
    {"ftrace", 0, nullptr, 'f'},
    {"histogram", 1, nullptr, 'h'},
    {"histofall", 1, nullptr, 'H'},
    {"histfile", 1, nullptr, Output},
    {"interval", 1, nullptr, 'i'},
    {"json", 1, nullptr, Output},
    {"laptop", 0, nullptr, LeaveSystem},
    {"latency", 1, nullptr, Latency},
    {"loops", 1, nullptr, 'l'},
    {"mainaffinity", 1, nullptr, Unmatched},
    {"mlockall", 0, nullptr, 'm'},
    {"nanosleep", 0, nullptr, 'n'},
    {"notrace", 0, nullptr, Output},
    {"nsecs", 0, nullptr, 'N'},
    {"numa", 0, nullptr, 'U'},
    {"oscope", 1, nullptr, 'o'},
    {"policy", 1, nullptr, Policy},
    {"posix_timers", 0, nullptr, 'x'},
    {"prio", 1, nullptr, 'p'},
    {"priority", 1, nullptr, 'p'},
    {"priospread", 0, nullptr, Spread},
    {"quiet", 0, nullptr, 'q'},
    {"refresh_on_max", 0, nullptr, 'M'},
    {"relative", 0, nullptr, 'r'},
    {"resolution", 0, nullptr, 'R'},
    {"secaligned", 2, nullptr, Unmatched},
    {"smi", 0, nullptr, Unmatched},
    {"smp", 0, nullptr, 'S'},
    {"spike", 1, nullptr, Unmatched},
    {"spike-nodes", 1, nullptr, Unmatched},
    {"system", 0, nullptr, 's'},
    {"threads", 2, nullptr, 't'},
    {"tracemark", 0, nullptr, Unmatched},
    {"unbuffered", 0, nullptr, 'u'},
    {"verbose", 0, nullptr, 'v'},
}};

Failure badLine(const std::string& message) {
    return usageFailure("bad-line", message,
                        "Paste a line such as: cyclictest -m -S -p90 -i200 -D1h");
}

struct CommandWords {
    std::vector<std::string> before; ///< Such as a prompt, sudo or taskset.
    std::vector<std::string> own;    ///< From the word cyclictest to the end of that command.
};

CommandWords commandWords(std::string line) {
    if (line.size() > 4000) {
        throw badLine("The line is longer than 4,000 bytes.");
    }
    // Web pages and word processors turn spaces and hyphens into typographic variants.
    for (const auto& [cousin, plain] : {std::pair<std::string_view, const char*>("\u00a0", " "),
                                        {"\u2013", "-"},
                                        {"\u2212", "-"},
                                        {"\u2011", "-"},
                                        {"\u2014", "--"},
                                        {"\\", " "},
                                        {"\"", ""},
                                        {"'", ""},
                                        {"`", " "}}) {
        for (auto at = line.find(cousin); at != std::string::npos; at = line.find(cousin)) {
            line.replace(at, cousin.size(), plain);
        }
    }
    CommandWords command;
    std::vector<std::string>& words = command.own;
    for (const std::string& word : wordsOf(line)) {
        const auto end = word.find_first_of("|&;<>#");
        if (words.empty() && !word.ends_with("cyclictest")) {
            command.before.push_back(word);
            if (word.find_first_of("|&;") != std::string::npos) { // another command has ended
                command.before.clear();
            }
            continue;
        }
        if (!words.empty() && end != std::string::npos) {
            if (end > 0 && !word.starts_with("2>") && !word.starts_with("1>")) {
                words.push_back(word.substr(0, end));
            }
            break;
        }
        words.push_back(word);
    }
    if (words.empty()) {
        throw badLine("That is not a cyclictest command.");
    }
    return command;
}

/// The CPUs of "taskset [-c] CPUS" or "numactl -C CPUS", or empty text.
std::string cpusOfLauncher(const std::vector<std::string>& words) {
    const QString text = QString::fromStdString(join(words, " "));
    const auto list =
        QRegularExpression(
            R"(taskset (?:-a )?(?:-a?ca?|--cpu-list) ?(\S+)|numactl\b.* (?:-C ?|--physcpubind[ =])(\S+))")
            .match(text);
    if (list.hasMatch()) {
        return (list.captured(1) + list.captured(2)).toStdString();
    }
    const auto mask = QRegularExpression(R"(taskset (?:-a )?(?:0x)?(\S*))").match(text);
    if (!mask.hasMatch()) {
        return "";
    }
    const auto cpus = cpusInMask(mask.captured(1).toLower().toStdString());
    if (!cpus || cpus->empty()) {
        throw badLine("taskset's mask " + inQuotes(mask.captured(1).toStdString()) +
                      " names no CPU.");
    }
    return formatCpuList(*cpus);
}

class LineReader {
public:
    LineReader(const std::vector<std::string>& before, CpuList targetCpus)
        : m_allowed(parseCpuList(cpusOfLauncher(before))), m_targetCpus(std::move(targetCpus)) {
        m_typed["cpus"] = formatCpuList(m_allowed);
        for (const std::string& word : before) {
            const std::string name = word.substr(word.rfind('/') + 1);
            if (name == "chrt" || name == "nice") {
                m_remarks.push_back(name + " does not change the measuring threads, whose policy "
                                           "and priority cyclictest sets.");
            } else if (name == "timeout" || name == "cset" || name == "cgexec" ||
                       name == "systemd-run" || name == "tuna" || name == "docker" ||
                       (name == "numactl" && m_allowed.empty())) {
                m_unmatched.push_back(name);
            }
        }
    }

    void take(int letter, const std::string& value, const std::string& spelling) {
        const std::map<int, std::pair<const char*, std::string>> plain{
            {'m', {"mlockall", "on"}},
            {'y', {"policy", value}},
            {Policy, {"policy", value}},
            {Spread, {"priority_spread", "on"}},
            {LeaveSystem, {"dma_latency", "off"}},
            {IdleState, {"dma_latency", "off"}}};
        if (const auto found = plain.find(letter); found != plain.end()) {
            m_typed[found->second.first] = found->second.second;
        }
        if (letter < Policy && contains("bcdDilp", std::string(1, static_cast<char>(letter)))) {
            takeNumber(static_cast<char>(letter), value, spelling);
        } else if (letter == 'a' || letter == 't' || letter == 'S' || letter == 'U') {
            takePlacement(static_cast<char>(letter), value);
        } else if (letter < Policy &&
                   contains("hHNrsx", std::string(1, static_cast<char>(letter)))) {
            m_flags += static_cast<char>(letter);
        } else if (letter == 1) {
            m_remarks.push_back("cyclictest ignores the word " + inQuotes(value) + '.');
        } else if (letter == Latency && value == "0") {
            m_typed.try_emplace("dma_latency", "on");
        } else if (letter == IdleState ||
                   (!plain.contains(letter) && letter != Output &&
                    (letter > 255 ||
                     !contains("FMnoquv", std::string(1, static_cast<char>(letter)))))) {
            m_unmatched.push_back(printable(spelling, 40));
        }
    }

    PastedLine result() {
        PastedLine pasted{{}, m_remarks};
        settlePolicy(pasted);
        if (m_flags.find_first_of("rsx") != std::string::npos) { // -s overrules -x, and -x -r
            m_typed["sleep"] =
                contains(m_flags, "x") && !contains(m_flags, "s") ? "posix-timer" : "relative";
        }
        if (m_breakAbove > 0) {
            m_typed["explain_above"] =
                std::to_string(m_breakAbove) + (contains(m_flags, "N") ? "ns" : "us");
            m_typed["explain_stop"] = "on";
        }
        if (m_flags.find_first_of("hH") != std::string::npos || m_typed["threads"] == "1") {
            m_typed.erase("distance");
        }
        std::erase_if(m_typed, [](const auto& setting) {
            return setting.second.empty() || (setting.second == "0" && setting.first == "loops") ||
                   setting.second == "0s";
        });
        if (m_typed.contains("loops") && m_typed.erase("duration") > 0) {
            pasted.remarks.emplace_back("A run has either loops or a duration, so -D is left out.");
        }
        if (!m_unmatched.empty()) {
            pasted.remarks.push_back("These options have no equivalent and are ignored: " +
                                     join(m_unmatched, " ") + ".");
        }
        pasted.settings = typedFor(makeRunRequest("timer", m_typed, {}, "", "").plan);
        return pasted;
    }

private:
    /// cyclictest takes the digits with which a value begins, and for -D one letter after them.
    void takeNumber(char letter, const std::string& value, const std::string& spelling) {
        if (contains(value, "$")) {
            throw badLine("The value of " + spelling +
                          " is a shell variable. Put its value there.");
        }
        char* end = nullptr;
        const long long number = std::strtoll(value.c_str(), &end, 10);
        std::string text = std::to_string(number);
        const char unit = static_cast<char>(std::tolower(static_cast<unsigned char>(*end)));
        const bool hasUnit = letter == 'D' && unit != 0 && contains("smhd", {&unit, 1});
        if (end[hasUnit ? 1 : 0] != 0) {
            m_remarks.push_back("cyclictest reads " + inQuotes(value) + " after " + spelling +
                                " as " + text + (hasUnit ? std::string(1, unit) : "") + '.');
        }
        if (letter == 'D') {
            m_typed["duration"] = number == 0 ? "" : text + (hasUnit ? unit : 's');
        } else if (letter == 'i' || letter == 'd') {
            m_typed[letter == 'i' ? "interval" : "distance"] = text + "us";
        } else if (letter == 'c') {
            m_typed["clock"] = number == 1 ? "realtime" : number == 0 ? "monotonic" : text;
        } else if (letter == 'b') {
            m_breakAbove = number;
        } else if (letter == 'l') {
            m_typed["loops"] = text;
        } else {
            m_typed["priority"] = text;
            m_typed["policy"] = m_typed["policy"] == "rr" ? "rr" : "fifo";
        }
    }

    /// In libnuma's notation: "!" for all but these, and "+" for positions among the allowed CPUs.
    [[nodiscard]] CpuList affinityOf(std::string_view text) const {
        if (text.empty() || text == "all") {
            return m_allowed;
        }
        const bool isInverted = text.starts_with('!');
        const bool isRelative = text.substr(isInverted ? 1 : 0).starts_with('+');
        CpuList named = parseCpuList(text.substr((isInverted ? 1 : 0) + (isRelative ? 1 : 0)));
        if (!isInverted && !isRelative) {
            return named;
        }
        const CpuList& all = m_allowed.empty() ? m_targetCpus : m_allowed;
        CpuList cpus;
        for (std::size_t i = 0; i < all.size(); ++i) {
            const bool isNamed =
                std::ranges::count(named, isRelative ? static_cast<int>(i) : all[i]) > 0;
            cpus.insert(cpus.end(), isNamed != isInverted ? 1 : 0, all[i]);
        }
        if (cpus.empty()) {
            throw badLine(all.empty() ? "The CPUs " + inQuotes(text) +
                                            " depend on the target. Connect to it first."
                                      : inQuotes(text) + " leaves none of the target's CPUs.");
        }
        return cpus;
    }

    void takePlacement(char letter, const std::string& value) {
        if (letter == 'S' || letter == 'U') {
            m_flags += 'S';
            m_typed["pinned"] = "on";
            m_typed["cpus"] = formatCpuList(m_allowed);
            m_typed["threads"] = "";
        } else if (contains(m_flags, "S")) {
            m_remarks.push_back(std::string("With -S, cyclictest ignores -") + letter + '.');
        } else if (letter == 'a') {
            m_typed["pinned"] = "on";
            m_typed["cpus"] = formatCpuList(affinityOf(value));
        } else {
            m_typed["threads"] = value;
        }
    }

    void settlePolicy(PastedLine& pasted) {
        std::string& policy = m_typed["policy"];
        std::string& priority = m_typed["priority"];
        priority = priority == "0" ? "" : priority;
        if (priority.empty() &&
            (policy == "rr" || policy == "fifo" || m_typed.contains("priority_spread"))) {
            // The priority is one above the number of threads, which may depend on the target.
            const CpuList cpus = parseCpuList(m_typed["cpus"]);
            const std::int64_t threads =
                parseInteger(m_typed["threads"])
                    .value_or(std::ssize(cpus.empty() ? m_targetCpus : cpus));
            priority = std::to_string(std::clamp<std::int64_t>(threads, 1, 98) + 1);
            pasted.remarks.push_back("Without a priority, cyclictest takes a very low one, here " +
                                     priority + ".");
        }
        if (policy.empty() || policy == "other" || policy == "normal" || policy == "batch" ||
            policy == "idle") {
            policy = priority.empty() ? "other" : "fifo";
        }
        if (policy == "other") {
            pasted.remarks.emplace_back("Without -p, cyclictest measures a normal thread.");
        }
    }

    CpuList m_allowed; ///< By a launcher.
    CpuList m_targetCpus;
    TypedSettings m_typed{{"threads", "1"},
                          {"pinned", "off"},
                          {"mlockall", "off"},
                          {"distance", "500us"},
                          {"fallback", "on"}};
    std::vector<std::string> m_unmatched;
    std::vector<std::string> m_remarks;
    std::string m_flags; ///< The letters of options whose effect depends on others.
    long long m_breakAbove = 0;
};

} // namespace

PastedLine parseCyclictestLine(const std::string& line, const CpuList& targetCpus) {
    auto [before, words] = commandWords(line);
    std::vector<char*> arguments;
    std::ranges::transform(words, std::back_inserter(arguments),
                           [](std::string& word) { return word.data(); });
    const int count = static_cast<int>(arguments.size());
    arguments.push_back(nullptr);
    std::vector<option> options(longOptions.begin(), longOptions.end());
    options.emplace_back();

    LineReader reader(before, targetCpus);
    opterr = 0;
    optind = 0; // makes glibc start again
    for (int letter = 0, index = -1;
         (letter = getopt_long(count, arguments.data(), shortOptions, options.data(), &index)) >= 0;
         index = -1) {
        const auto asShort = [](int code) { return std::string{'-', static_cast<char>(code)}; };
        if (letter == ':') {
            throw badLine("The option " + inQuotes(words.at(optind - 1)) + " needs a value.");
        }
        if (letter == '?') {
            const bool isLetter = optopt != 0 && optopt < Policy;
            throw badLine("cyclictest has no option " +
                          inQuotes(isLetter ? asShort(optopt) : words.at(optind - 1)) + ".");
        }
        const std::string spelling =
            index >= 0 ? "--" + std::string(options.at(index).name) : asShort(letter);
        std::string value = optarg != nullptr ? optarg : "";
        // cyclictest looks at the next word for the values that are optional.
        const bool optional =
            letter == 'a' || letter == 't' || letter == 'A' || spelling == "--secaligned";
        if (optional && optarg == nullptr && optind < count &&
            words.at(optind).find_first_of(letter == 'a' ? "0123456789!+a" : "0123456789") == 0) {
            value = words.at(optind++);
        }
        reader.take(letter, letter == 't' && value == "0" ? "" : value, spelling);
    }
    return reader.result();
}

} // namespace latlab
