// A practice board while it is switched on: QEMU, and the keys for this one boot.
#pragma once

#include "core/practice/board_shelf.h"
#include "core/practice/practice_spec.h"
#include "core/practice/tethered.h"

#include <QTemporaryDir>

namespace latlab {

/// It is switched off with this object, or with the thread that made it.
class PracticeBoard {
public:
    /// Prepares the board if need be, and returns once it has booted.
    PracticeBoard(const PracticeSpec& spec, const Dialogue& dialogue, const BoardShelf& shelf = {});

    /// The practice target with the address and the keys that reach this boot.
    [[nodiscard]] Target reach(const Target& target) const;
    /// Once logged in, nothing else should be able to.
    void forgetKeys() { m_keys.remove(); }
    /// Empties the console, on which the board would otherwise block. Throws if it has gone off.
    void tend();

private:
    /// Returns false if the port was taken meanwhile.
    bool boot(const Command& qemu, const Dialogue& dialogue);
    [[nodiscard]] std::string keyFile(const char* name) const;

    QTemporaryDir m_keys;
    int m_port = 0;
    std::optional<Tethered> m_qemu;
    std::string m_lastLine;
};

} // namespace latlab
