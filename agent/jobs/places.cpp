#include "agent/jobs/places.h"

#include "agent/common/util/text.h"
#include "agent/system/files.h"
#include <charconv>
#include <unistd.h>

namespace latlab::agent {
namespace {

struct Mapping {
    std::uint64_t start = 0;
    std::uint64_t end = 0;
    std::string name{};
};

std::vector<Mapping> mappingsOf(int tid) {
    std::vector<Mapping> mappings;
    // "55d0c000-55d0d000 r-xp 00001000 fe:00 1234   /usr/bin/control"
    for (const std::string& line : readLines("/proc/" + std::to_string(tid) + "/maps", 1U << 20U)) {
        Mapping& mapping = mappings.emplace_back();
        const char* end = line.data() + line.size();
        const char* dash = std::from_chars(line.data(), end, mapping.start, 16).ptr;
        std::from_chars(std::min(dash + 1, end), end, mapping.end, 16);
        mapping.name = line.substr(std::min(line.find_first_of("/["), line.size()));
    }
    return mappings;
}

} // namespace

JobPart partOf(const Share& share) {
    return {share.state,
            share.way,
            printable(share.other.name.data()),
            share.other.task,
            share.other.priority,
            share.call != nullptr ? share.call->name : "",
            {},
            std::max<std::int64_t>(share.ns, 0)};
}

std::string fileOf(int tid, std::uint64_t descriptor) {
    std::array<char, 256> path{};
    const std::string link = "/proc/" + std::to_string(tid) + "/fd/" + std::to_string(descriptor);
    return readlink(link.c_str(), path.data(), path.size() - 1) > 0 ? printable(path.data(), 200)
                                                                    : "";
}

std::string faultPlaceOf(int tid, const Share& fault) {
    const std::vector<Mapping> mappings = mappingsOf(tid);
    const auto holding = [&](std::uint64_t address) {
        return std::ranges::find_if(mappings, [&](const Mapping& one) {
            return one.start <= address && address < one.end;
        });
    };
    if (mappings.empty()) {
        return {};
    }
    const auto memory = holding(fault.address);
    std::string place = memory == mappings.end() ? "memory that it has freed since"
                        : memory->name.empty()   ? "anonymous memory"
                                                 : memory->name;
    if (const auto code = holding(fault.where);
        code != mappings.end() && code->name.starts_with('/')) {
        // Only a program that is not position-independent is loaded this low.
        constexpr std::uint64_t highestFixedStart = 0x40'0000;
        const std::uint64_t start = std::ranges::find(mappings, code->name, &Mapping::name)->start;
        const bool isFixed = start < highestFixedStart ||
                             (start == highestFixedStart && sizeof(long) == 8) ||
                             start == 0x804'8000;
        std::array<char, 17> digits{};
        std::to_chars(digits.begin(), digits.end(), fault.where - (isFixed ? 0 : start), 16);
        const std::string file = code->name.substr(0, code->name.find(" (deleted)"));
        place +=
            ", from " +
            file.substr(file.starts_with("/memfd:") ? file.find(':') + 1 : file.rfind('/') + 1) +
            "+0x" + digits.data();
    }
    return printable(place, 200);
}

} // namespace latlab::agent
