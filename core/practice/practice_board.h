// A practice board while it is switched on: QEMU, and the keys for this one boot.
#pragma once

#include "core/model/practice_spec.h"
#include "core/practice/board_cache.h"
#include "core/practice/helper_process.h"

#include <QTemporaryDir>

namespace latlab {

/// It is switched off with this object, or with the thread that made it.
class PracticeBoard {
public:
    /// Prepares the board if need be, and returns once it has booted.
    PracticeBoard(const PracticeSpec& spec, const Dialogue& dialogue, const BoardCache& cache = {});

    /// The practice target with the address and the keys for this boot.
    [[nodiscard]] Target reach(const Target& target) const;
    /// Call this after logging in, so that nothing else can log in.
    void forgetKeys() { m_keys.remove(); }
    /// Drains the console, or the board would block on it. Throws if the board has powered off.
    void tend();

private:
    /// Returns false if the port was taken meanwhile.
    bool boot(const Command& qemu, const Dialogue& dialogue);
    [[nodiscard]] std::string keyFile(const char* name) const;

    QTemporaryDir m_keys;
    int m_port = 0;
    std::optional<HelperProcess> m_qemu;
    std::string m_lastLine;
};

} // namespace latlab
