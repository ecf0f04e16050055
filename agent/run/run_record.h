// A detached run's file on the target: its description and updates. See docs/protocol.md.
#pragma once

#include "agent/common/util/descriptor.h"
#include "agent/run/update_log.h"

namespace latlab::agent {

class RunRecord {
public:
    /// Without a folder, it is in memory-backed storage if there is any. It creates no file yet.
    RunRecord(const std::string& uuid, const std::string& folder);

    /// Throws unless there is a folder with room for a new record beside the uncollected ones.
    void requireRoom() const;
    [[nodiscard]] std::vector<Warning> warnings() const;

    /// Begins the file, with the reply that an Attach gets. Throws if it cannot.
    void create(const Reply& description);
    /// Appends the update that was just added to the log.
    void add(const std::string& line, const UpdateLog& log);
    /// Replaces the file with the log as it stands.
    void rewrite(const UpdateLog& log);
    /// Whether the file is complete, and will remain after its supervisor has ended.
    [[nodiscard]] bool isSafe() const;
    void erase();

    /// Removes the folder, if it is used only for records and is empty.
    void tidyUp() const;

    struct Contents {
        Reply description;
        std::string supervisor; ///< Its identity.
        UpdateLog log{true};
        Update last; ///< Without its cursors if there is none.
    };
    /// Reads the valid part of the record. Returns nothing if there is no such record.
    [[nodiscard]] std::optional<Contents> read() const;

private:
    std::string m_name;
    std::string m_chosen;
    std::string m_ownPath; ///< Of a folder that is only for records.
    Descriptor m_folder;
    Descriptor m_file;
    std::string m_heading;
    std::size_t m_bytes = 0;
    std::size_t m_rewriteAboveBytes = 0;
};

} // namespace latlab::agent
