#include "agent/tune/tuner.h"

#include "agent/common/util/text.h"
#include "agent/system/process.h"
#include "agent/tune/affinities.h"
#include "agent/tune/knobs.h"

#include <algorithm>
#include <array>
#include <ranges>

namespace latlab::agent {
namespace {

using State = ChangeRecord::State;
using Entries = std::vector<JournalEntry>;

const Knob& knobFor(const JournalEntry& entry) {
    const std::array knobs{&fileKnob,   &irqKnob,      &scheduleKnob, &threadCpusKnob,
                           &shieldKnob, &freeCpusKnob, &networkKnob};
    return *knobs.at(static_cast<std::size_t>(entry.change.kind));
}

/// Runs a step, and turns its refusal into the entry's state.
bool attempt(JournalEntry& entry, State refused, const std::function<void(JournalEntry&)>& step) {
    try {
        step(entry);
        return true;
    } catch (const Failure& failure) {
        entry.state = refused;
        entry.note = failure.message;
        return false;
    }
}

Outcomes outcomesOf(std::span<const JournalEntry> entries, const std::string& connection) {
    using Owner = ChangeRecord::Owner;
    Outcomes outcomes;
    for (const JournalEntry& entry : entries) {
        outcomes.push_back(static_cast<const ChangeRecord&>(entry));
        outcomes.back().owner = entry.connection.empty()         ? Owner::Kept
                                : entry.connection == connection ? Owner::ThisConnection
                                                                 : Owner::AnotherConnection;
    }
    return outcomes;
}

bool isAmong(const JournalEntry& entry, const std::vector<std::string>& checks) {
    return checks.empty() || std::ranges::count(checks, entry.change.check) > 0;
}

/// Undoing a later change must not bring back the affinities that this change had forced.
void widenInLater(const JournalEntry& reserving, std::span<JournalEntry> later) {
    for (JournalEntry& entry : later) {
        for (ThreadFacts& thread : entry.threads) {
            thread.cpus = cpusAfterUndo(reserving, thread);
        }
        if (entry.change.kind == Change::Kind::ThreadCpus && entry.holds()) {
            entry.before = cpusAfterUndo(
                reserving, {.tid = static_cast<int>(parseInteger(entry.change.subject).value_or(0)),
                            .cpus = entry.before,
                            .startTicks = entry.change.startTicks});
        }
    }
}

/// Undoing a later change must not bring back a thread's affinity that was already undone.
void forgetInLater(const JournalEntry& pinning, std::span<JournalEntry> later) {
    for (JournalEntry& entry : later) {
        for (ThreadFacts& thread : entry.threads) {
            if (std::to_string(thread.tid) == pinning.change.subject) {
                thread.cpus = pinning.before;
            }
        }
    }
}

/// Takes the chosen entries out of the list, undoes them, and returns them newest first. Where a
/// later change to the same setting stays, that one inherits the old value instead.
Entries undoWhere(Entries& entries, const std::function<bool(const JournalEntry&)>& chosen) {
    Entries undone;
    for (std::size_t i = entries.size(); i-- > 0;) {
        if (!chosen(entries[i])) {
            continue;
        }
        JournalEntry entry = std::move(entries[i]);
        entries.erase(entries.begin() + static_cast<std::ptrdiff_t>(i));
        const auto later = std::span(entries).subspan(i);
        if (entry.wasRefused()) {
            continue;
        }
        const auto same = [&](const JournalEntry& other) {
            return other.change.sameSetting(entry.change) && !other.wasRefused() &&
                   (!entry.change.movesAllTasks() || other.change.value == entry.change.value);
        };
        entry.state = State::Undone;
        entry.note.clear();
        if (const auto heir = std::ranges::find_if(later, same); heir != later.end()) {
            heir->before = entry.before;
            heir->memo = entry.memo;
            heir->threads = entry.threads;
            continue;
        }
        std::erase_if(undone, same); // only the oldest value counts
        attempt(entry, State::UndoRefused, knobFor(entry).undo);
        if (entry.change.movesAllTasks()) {
            widenInLater(entry, later);
        } else if (entry.change.kind == Change::Kind::ThreadCpus) {
            forgetInLater(entry, later);
        }
        undone.push_back(std::move(entry));
    }
    for (JournalEntry& entry : undone) { // retry: an older change may have blocked the undo
        if (entry.state == State::UndoRefused) {
            entry.state = State::Undone;
            entry.note.clear();
            attempt(entry, State::UndoRefused, knobFor(entry).undo);
        }
    }
    if (std::ranges::any_of(undone, [](const auto& one) { return one.change.movesAllTasks(); })) {
        for (JournalEntry& entry : entries) { // the undo moved these changes' tasks back too
            if (entry.change.kind == Change::Kind::FreeCpus && entry.holds()) {
                attempt(entry, State::Applied, freeCpusKnob.apply);
            }
        }
    }
    settleUndoneIrqs(undone);
    return undone;
}

void putBack(Entries& entries, const Entries& undone, std::initializer_list<State> states) {
    for (const JournalEntry& entry : std::views::reverse(undone)) {
        if (std::ranges::count(states, entry.state) > 0) {
            entries.push_back(entry);
            entries.back().connection.clear();
        }
    }
}

} // namespace

Outcomes applyChanges(const Apply& request, const std::string& connection) {
    Journal journal;
    Entries& entries = journal.entries;
    Entries batch;
    Entries effective;
    for (const Change& change : request.changes) {
        std::erase_if(entries, [&](const JournalEntry& old) {
            return old.wasRefused() && old.change.sameSetting(change);
        });
        JournalEntry entry{{change}, connection};
        bool needed = true;
        attempt(entry, State::Refused, [&](auto& own) { needed = knobFor(own).remember(own); });
        (needed ? batch : effective).push_back(std::move(entry));
    }
    // The changes stay temporary until all are made, so that a crash leaves no partial tuning.
    const std::size_t first = entries.size();
    std::ranges::move(batch, std::back_inserter(entries));
    journal.save();

    const std::span added = std::span(entries).subspan(first);
    for (JournalEntry& entry : added) {
        if (entry.holds() && !attempt(entry, State::Refused, knobFor(entry).apply)) {
            JournalEntry half = entry;
            if (!attempt(half, State::UndoRefused, knobFor(half).undo)) {
                half.note = entry.note + ". " + half.note;
                entry = half; // so that a later undo tries again
            }
        }
    }
    settleAppliedIrqs(added);
    for (const auto part : {added, std::span(effective)}) {
        for (JournalEntry& entry : part) {
            entry.connection = request.keep ? "" : connection;
        }
    }
    journal.save();
    effective.insert(effective.begin(), added.begin(), added.end());
    return outcomesOf(effective, connection);
}

Outcomes keepChanges(const Keep& request, const std::string& connection) {
    Journal journal;
    Entries kept;
    for (JournalEntry& entry : journal.entries) {
        if (!entry.connection.empty() && isAmong(entry, request.checks)) {
            entry.connection.clear();
            kept.push_back(entry);
        }
    }
    journal.save();
    std::erase_if(kept, [](const JournalEntry& entry) { return !entry.holds(); });
    return outcomesOf(kept, connection);
}

Outcomes undoChanges(const Undo& request, const std::string& connection) {
    Journal journal;
    const Entries undone = undoWhere(journal.entries, [&](const JournalEntry& entry) {
        return isAmong(entry, request.checks) &&
               (!request.ownTemporaryOnly || entry.connection == connection);
    });
    putBack(journal.entries, undone, {State::UndoRefused});
    journal.save();
    return outcomesOf(undone, connection);
}

void undoAbandonedChanges(const std::string& ended) {
    Journal journal;
    const std::size_t count = journal.entries.size();
    const Entries undone = undoWhere(journal.entries, [&](const JournalEntry& entry) {
        const auto lives = [&](const std::string& owner) {
            return !owner.empty() && owner != ended && stillLives(owner);
        };
        return !entry.connection.empty() && !lives(entry.connection) && !lives(entry.run);
    });
    if (journal.entries.size() != count) {
        putBack(journal.entries, undone, {State::UndoRefused, State::UndonePending});
        journal.save();
    }
}

Outcomes journalledChanges(const std::string& connection) {
    Journal journal;
    std::ranges::for_each(journal.entries, refreshIrq);
    return outcomesOf(journal.entries, connection);
}

} // namespace latlab::agent
