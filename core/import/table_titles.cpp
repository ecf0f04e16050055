#include "core/import/table_titles.h"

#include "core/import/fields.h"

#include <algorithm>

namespace latlab {

ColumnRole roleOfTitle(const std::string& title) {
    using enum ColumnRole;
    for (
        const auto& [pattern, role] : std::initializer_list<std::pair<const char*, ColumnRole>>{
            {R"((?i)^(cpu|core|thread|series|task)[ _]?(id|no|name)?$)", Group},
            {R"((?i)(^|[ _])(note|comment|remark|label|description)s?$)", Note},
            {R"((?i)^units?$)", Unit},
            {R"((?i)cumul|percent|%|share|^[cp]df$)", Derived},
            {R"((?i)count|^(samples|n|freq|frequency|occurrences|hits|number\b.*)$)", Count},
            {R"((?i)^(#|i|no\.?|nr\.?|id|idx|index|seq|(sample|cycle|iteration|loop|row)[ _]?(no|id|number|index)?)$)",
             Index},
            {R"((?i)(^|[ _])(upper|high|hi)([ _(]|$)|^(bin[ _])?(to|end)([ _(]+[^ _]*)?$)", Upper},
            {R"((?i)(^|[ _])(bin|bucket|lower|low|lo)s?([ _(]|$)|^from([ _(]+[^ _]*)?$)", Lower},
            {R"((?i)laten|(^|_)lat([ _(]|$))", Latency},
            {R"((?i)jitter|delay|^value|duration|response|gap)", Delay},
            {R"((?i)^(time|ts|t|date|elapsed|start)([ _(\[]|stamp|$))", Clock}}) {
        if (matches(title, pattern)) {
            return role;
        }
    }
    return unitInTitle(title) ? Timed : None;
}

bool areTitledAlike(const std::vector<std::string>& titles) {
    const auto withoutNumber = [](const std::string& title) {
        const QStringList parts = captures(
            title,
            R"((?i)^((?:.*[^a-z])?(?:cpu|core|thread|task|series|run|trial|channel|t)[ _#-]?)\d+(\D*)$)");
        return parts.isEmpty() ? QString() : parts[1] + '#' + parts[2];
    };
    const QString first = withoutNumber(titles.front());
    return !first.isEmpty() && std::ranges::all_of(titles, [&](const std::string& title) {
        return withoutNumber(title) == first;
    });
}

bool titlesMaxima(const std::string& title) {
    return matches(title, R"((?i)^(max|maximum|worst|peak)$)") ||
           (matches(title, "(?i)max|worst|peak") && holdsLatencies(roleOfTitle(title)));
}

bool titlesOtherTime(const std::string& title) {
    return matches(title, "(?i)period|interval|deadline|budget|limit|threshold|time|stamp|cycle|"
                          "exec|work|expected|actual|due|now");
}

bool titlesAverages(const std::string& title) {
    return matches(title,
                   R"((?i)(^|[^a-z])(avg|average|mean|median|min|minimum|p\d\d+)([^a-z]|$))");
}

} // namespace latlab
