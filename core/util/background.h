// Runs work outside the window's thread.
#pragma once

#include "agent/common/util/failure.h"
#include "core/util/mailbox.h"

#include <QCoreApplication>
#include <QPointer>

namespace latlab {

/// Runs a job on another thread, and passes its result or its failure back to the main one.
template <typename Job, typename Done>
void inBackground(QObject* asker, Job job, Done done, const OnFailure& failed) {
    runInBackground([asker = QPointer(asker), job, done, failed] {
        std::function<void()> outcome;
        try {
            outcome = [done, result = job()] { done(result); };
        } catch (const Failure& failure) {
            outcome = [failed, failure] { failed(failure); };
        } catch (const std::exception& error) {
            outcome = [failed, failure = brokenFailure("internal-error", error.what(), "")] {
                failed(failure);
            };
        }
        return [asker, outcome] {
            if (asker) {
                outcome();
            }
        };
    });
}

} // namespace latlab
