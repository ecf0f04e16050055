// The file that a standalone run writes. agent/common/wire/run_file.h describes its format.
#pragma once

#include "agent/common/catalog/keep_samples.h"
#include "agent/common/util/descriptor.h"
#include "agent/run/update_log.h"

namespace latlab::agent {

class ResultFile {
public:
    /// "-" is standard output. Throws for a path that cannot be written, and writes nothing yet.
    explicit ResultFile(const std::string& path);

    /// The run's description, or a survey.
    void add(const Reply& reply);
    /// Adjacent updates are merged, so that the file stays small enough for a serial console.
    void add(const Update& update);

    /// Replaces the file with what there is so far, so that a crash of the board loses little.
    void save() const;
    /// If the file cannot be written, this prints it instead, and then throws.
    void finish() const;

private:
    [[nodiscard]] std::string text() const;
    [[nodiscard]] Failure unwritable(const std::string& reason) const;

    std::string m_path;
    std::string m_name;
    Descriptor m_folder; ///< None for standard output.
    std::vector<std::string> m_replies;
    UpdateLog m_log{true, {.bytes = std::size_t{512} << 10U, .sampleBytes = heldSampleBytes}};
};

} // namespace latlab::agent
