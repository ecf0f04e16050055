#include "core/util/wording.h"

#include "agent/common/util/text.h"

#include <QLocale>
#include <array>
#include <charconv>

namespace latlab {

std::string grouped(std::uint64_t count) {
    static const QLocale english(QLocale::English);
    return english.toString(qulonglong{count}).toStdString();
}

std::string clockTime(std::int64_t ns) {
    const qlonglong seconds = std::max<std::int64_t>(ns, 0) / 1'000'000'000;
    return (seconds < 3600 ? QString::asprintf("%lld:%02lld", seconds / 60, seconds % 60)
                           : QString::asprintf("%lld:%02lld:%02lld", seconds / 3600,
                                               seconds / 60 % 60, seconds % 60))
        .toStdString();
}

std::string roughCount(std::uint64_t count) {
    for (const auto& [unit, name] :
         {std::pair<std::uint64_t, const char*>(1'000'000'000'000, " trillion"),
          {1'000'000'000, " billion"},
          {1'000'000, " million"}}) {
        const double many = static_cast<double>(count) / static_cast<double>(unit);
        if (many >= (unit > 1'000'000 ? 0.9995 : 1)) {
            return fixedText(many, many < 99.95 ? 1 : 0) + name;
        }
    }
    return grouped(count);
}

std::string fixedText(double value, int decimals) {
    std::array<char, 64> text{};
    const auto result =
        std::to_chars(text.begin(), text.end(), value, std::chars_format::fixed, decimals);
    return result.ec == std::errc() ? std::string(text.begin(), result.ptr) : "–";
}

std::string roughLength(std::int64_t ns) {
    const std::int64_t seconds = (ns / 500'000'000 + 1) / 2;
    const auto both = [](std::int64_t large, const char* unit, std::int64_t small,
                         const char* part) {
        return std::to_string(large) + unit + (small > 0 ? ' ' + std::to_string(small) + part : "");
    };
    return ns < 1'000'000'000 ? roundedTime(static_cast<double>(ns))
           : seconds < 10     ? lengthText(ns)
           : seconds < 60     ? std::to_string(seconds) + " s"
           : seconds < 3600   ? both(seconds / 60, " min", seconds < 600 ? seconds % 60 : 0, " s")
                              : both(seconds / 3600, " h", seconds / 60 % 60, " min");
}

std::string lengthText(std::int64_t ns) {
    const std::int64_t tenths = std::max<std::int64_t>(ns, 0) / 100'000'000;
    return tenths < 600 ? std::to_string(tenths / 10) + '.' + std::to_string(tenths % 10) + " s"
                        : clockTime(ns);
}

std::string cpusText(const CpuList& cpus) {
    return (cpus.size() == 1 ? "CPU " : "CPUs ") + formatCpuList(cpus);
}

std::string listText(std::vector<std::string> items, std::size_t limit) {
    if (items.size() > limit + 1) {
        const std::size_t more = items.size() - limit;
        items.resize(limit);
        items.push_back(grouped(more) + " more");
    }
    if (items.size() < 2) {
        return join(items, "");
    }
    const std::string last = items.back();
    items.pop_back();
    return join(items, ", ") + " and " + last;
}

std::string rateText(double perSecond) {
    return (perSecond >= 9.95 ? grouped(static_cast<std::uint64_t>(std::min(perSecond + 0.5, 1e18)))
                              : QString::number(perSecond, 'g', 2).toStdString()) +
           "/s";
}

std::string shortTime(Nanoseconds time) {
    const std::string exact = exactTime(time);
    return exact.find(' ') <= 3 ? exact : roundedTime(static_cast<double>(time.count()));
}

} // namespace latlab
