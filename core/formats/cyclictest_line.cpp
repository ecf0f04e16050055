#include "core/formats/cyclictest_line.h"

#include "agent/protocol/kernel_text.h"
#include "agent/protocol/text.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <getopt.h>

namespace latlab {
namespace {

using namespace std::chrono_literals;

/// The options that have no letter. Those of Output only shape what cyclictest prints.
enum LongOption { Policy = 256, Spread, LeaveSystem, Latency, Output, Unmatched };

/// Those of rt-tests 2.x, and those that earlier releases had.
constexpr const char* shortOptions =
    "+:a::A::b:Bc:Cd:D:EfF:h:H:i:Il:mMnNo:O:p:PqrRsSt::T:uUvwWxXy:";
constexpr std::array<option, 43> longOptions{{
    {"affinity", 2, nullptr, 'a'},
    {"aligned", 2, nullptr, 'A'},
    {"breaktrace", 1, nullptr, 'b'},
    {"clock", 1, nullptr, 'c'},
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

/// From the word cyclictest to the end of that command.
std::vector<std::string> commandWords(std::string line) {
    if (line.size() > 4000) {
        throw badLine("The line is longer than 4,000 bytes.");
    }
    // Web pages and word processors turn spaces and hyphens into their typographic cousins.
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
    std::vector<std::string> words;
    for (const std::string& word : wordsOf(line)) {
        const auto end = word.find_first_of("|&;<>#");
        if (words.empty() && !word.ends_with("cyclictest")) {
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
    return words;
}

class LineReader {
public:
    void take(int letter, const std::string& value, const std::string& spelling) {
        const std::map<int, std::pair<const char*, std::string>> plain{
            {'i', {"interval", value + "us"}},
            {'d', {"distance", value + "us"}},
            {'p', {"priority", value}},
            {'l', {"loops", value}},
            {'t', {"threads", value}},
            {'m', {"mlockall", "on"}},
            {'r', {"sleep", "relative"}},
            {'s', {"sleep", "relative"}},
            {'x', {"sleep", "posix-timer"}},
            {'y', {"policy", value}},
            {Policy, {"policy", value}},
            {Spread, {"priority_spread", "on"}},
            {LeaveSystem, {"dma_latency", "off"}}};
        if (const auto found = plain.find(letter); found != plain.end()) {
            m_typed[found->second.first] = found->second.second;
        } else if (letter == 'a' || letter == 'S' || letter == 'U') {
            m_typed["pinned"] = "on";
            m_typed[letter == 'a' ? "cpus" : "threads"] = value;
        } else if (letter == 'c') {
            m_typed["clock"] = value == "1" ? "realtime" : value == "0" ? "monotonic" : value;
        } else if (letter == 'D') {
            const char unit = static_cast<char>(
                std::tolower(static_cast<unsigned char>(value.empty() ? '0' : value.back())));
            m_typed["duration"] =
                unit <= '9' ? value + 's'
                            : value.substr(0, value.size() - 1) + unit + (unit == 'm' ? "in" : "");
        } else if (letter == 'b') {
            m_typed["explain_above"] = value + "us";
            m_typed["explain_stop"] = "on";
        } else if (letter == 'h' || letter == 'H') {
            m_sameInterval = true;
        } else if (letter == Latency && value == "0") {
            m_typed["dma_latency"] = "on";
        } else if (letter != Output &&
                   (letter > 255 ||
                    !contains("FMnNoquv", std::string(1, static_cast<char>(letter))))) {
            m_unmatched.push_back(printable(spelling, 40));
        }
    }

    PastedLine result() {
        PastedLine pasted;
        settlePolicy(pasted);
        if (m_sameInterval || m_typed["threads"] == "1") {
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
            pasted.remarks.push_back("Left out, having no counterpart: " + join(m_unmatched, " ") +
                                     ".");
        }
        pasted.settings = typedFor(makeRunRequest("timer", m_typed, {}, "", "").plan);
        return pasted;
    }

private:
    void settlePolicy(PastedLine& pasted) {
        std::string& policy = m_typed["policy"];
        std::string& priority = m_typed["priority"];
        priority = priority == "0" ? "" : priority;
        if (priority.empty() && m_typed.contains("priority_spread")) {
            priority = "99";
        }
        if (policy == "rr" || policy == "fifo") {
            if (priority.empty()) { // one above the number of threads, which the target may decide
                priority = std::to_string(
                    std::clamp<std::int64_t>(parseInteger(m_typed["threads"]).value_or(1), 1, 98) +
                    1);
                pasted.remarks.push_back("Without -p, cyclictest takes a very low priority, here " +
                                         priority + ".");
            }
        } else if (policy.empty() || policy == "other" || policy == "normal" || policy == "batch" ||
                   policy == "idle") {
            policy = priority.empty() ? "other" : "fifo";
        }
        if (policy == "other") {
            pasted.remarks.emplace_back("Without -p, cyclictest measures an ordinary thread.");
        }
    }

    TypedSettings m_typed{{"threads", "1"},
                          {"pinned", "off"},
                          {"mlockall", "off"},
                          {"distance", "500us"},
                          {"fallback", "on"}};
    std::vector<std::string> m_unmatched;
    bool m_sameInterval = false;
};

std::string whyNoCyclictestLine(const RunPlan& plan) {
    const Settings& settings = plan.settings;
    if (plan.test != "timer") {
        return "cyclictest has only the timer test.";
    }
    if (settings.nsOf("work") > 0 || settings.text("policy") == "deadline") {
        return "cyclictest has neither work in a cycle nor the deadline policy.";
    }
    if (settings.time("interval") % 1us != 0ns || settings.time("distance") % 1us != 0ns ||
        settings.time("duration") % 1s != 0ns) {
        return "cyclictest takes whole microseconds, and whole seconds for the duration.";
    }
    if (!settings.flag("pinned") && !settings.text("cpus").empty()) {
        return "cyclictest pins its threads whenever it is given CPUs.";
    }
    return settings.number("loops") > INT32_MAX
               ? "cyclictest counts no more than 2,147,483,647 loops."
               : "";
}

} // namespace

CyclictestLine cyclictestLine(const RunPlan& plan) {
    if (std::string reason = whyNoCyclictestLine(plan); !reason.empty()) {
        return {{}, std::move(reason)};
    }
    const Settings& settings = plan.settings;
    const std::string& cpus = settings.text("cpus");
    const std::int64_t threads = settings.number("threads") > 0 ? settings.number("threads")
                                                                : std::ssize(parseCpuList(cpus));
    const bool realTime = settings.text("policy") != "other";
    const bool explains = settings.valueOr("explain", false);
    const bool breaks = explains && settings.flag("explain_stop");
    const auto count = [&](const char* name, Nanoseconds unit) {
        return std::to_string(settings.time(name) / unit);
    };
    std::string line = "cyclictest";
    for (const auto& [wanted, words] : std::initializer_list<std::pair<bool, std::string>>{
             {settings.flag("mlockall"), "-m"},
             {settings.flag("pinned"), "-a" + cpus},
             {true, "-t" + (threads > 0 ? std::to_string(threads) : "")},
             {settings.text("policy") == "rr", "--policy=rr"},
             {realTime, "-p" + valueText(settings.number("priority"))},
             {realTime && settings.flag("priority_spread"), "--priospread"},
             {true, "-i" + count("interval", 1us) + " -d" + count("distance", 1us)},
             {settings.nsOf("duration") > 0, "-D" + count("duration", 1s)},
             {settings.number("loops") > 0, "-l" + valueText(settings.number("loops"))},
             {settings.text("clock") == "realtime", "-c1"},
             {settings.text("sleep") == "relative", "-r"},
             {settings.text("sleep") == "posix-timer", "-x"},
             {breaks, "-b" + std::to_string(settings.nsOf("explain_above") / 1000)},
             {!settings.flag("dma_latency"), "--default-system"}}) {
        line += wanted ? ' ' + words : "";
    }
    const std::string remark =
        std::string(plan.loads.empty() ? "" : "cyclictest runs no loads. ") +
        (explains ? "cyclictest does not explain spikes. " : "") +
        (settings.flag("pinned") ? "" : "rt-tests 2.4 may pin its threads even without -a.");
    return {line, std::string(trimmed(remark))};
}

PastedLine parseCyclictestLine(const std::string& line) {
    std::vector<std::string> words = commandWords(line);
    std::vector<char*> arguments;
    std::ranges::transform(words, std::back_inserter(arguments),
                           [](std::string& word) { return word.data(); });
    const int count = static_cast<int>(arguments.size());
    arguments.push_back(nullptr);
    std::vector<option> options(longOptions.begin(), longOptions.end());
    options.emplace_back();

    LineReader reader;
    opterr = 0;
    optind = 0; // has glibc start afresh
    for (int letter = 0, index = -1;
         (letter = getopt_long(count, arguments.data(), shortOptions, options.data(), &index)) >= 0;
         index = -1) {
        const auto asShort = [](int code) { return std::string{'-', static_cast<char>(code)}; };
        if (letter == ':') {
            throw badLine("The option " + inQuotes(words.at(optind - 1)) + " lacks its value.");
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
            std::isdigit(static_cast<unsigned char>(words.at(optind).front())) != 0) {
            value = words.at(optind++);
        }
        reader.take(letter, value, spelling);
    }
    if (optind < count) {
        throw badLine(inQuotes(words.at(optind)) + " is no option of cyclictest.");
    }
    return reader.result();
}

} // namespace latlab
