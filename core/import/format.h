// How formats are registered. Each file under formats/ registers itself; no other code lists them.
#pragma once

#include "core/import/job.h"

#include <algorithm>

namespace latlab {

/// The patterns are regular expressions, which must match one line in the head of the file.
struct TextFormat {
    /// A file of an earlier rank may quote the lines of a later one.
    enum class Rank { Own, Document, Tool };

    std::string_view name;
    const char* signature;
    /// Goes through all lines, and adds the runs that it finds.
    void (*read)(ImportJob&);
    Rank rank = Rank::Tool;
    const char* alsoNeeded = "";
    const char* unless = nullptr;
};

/// The `read` of a format whose reader is a class.
template <typename Reader> void readWith(ImportJob& job) {
    Reader(job).read();
}

struct BinaryFormat {
    std::string_view name;
    bool (*matches)(std::string_view firstBytes);
    void (*read)(ImportJob&);
};

/// Text that has no results that the lab can use, though it may look like a table of numbers.
struct UnreadableFormat {
    std::string_view name;
    const char* signature;
    const char* advice;
};

template <typename Format> class Registered {
public:
    explicit Registered(const Format& format) {
        std::vector<Format>& formats = list();
        formats.insert(std::ranges::upper_bound(formats, format.name, {}, &Format::name), format);
    }

    /// In the order of their names, whatever order the linker chose.
    static const std::vector<Format>& all() { return list(); }

private:
    static std::vector<Format>& list() {
        static std::vector<Format> formats;
        return formats;
    }
};

} // namespace latlab
