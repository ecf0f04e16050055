// A database with all its stores, for tests that write with one and read with another.
#pragma once

#include "core/experiment/experiment_store.h"
#include "core/learn/lesson_store.h"
#include "core/store/check_store.h"
#include "core/store/detached_run_store.h"
#include "core/store/history_store.h"
#include "core/store/preset_store.h"
#include "core/store/run_list_store.h"
#include "core/store/run_reader.h"
#include "core/store/run_writer.h"
#include "core/store/sample_store.h"
#include "core/store/spike_store.h"
#include "core/store/target_store.h"

namespace latlab::test {

struct Stores : Database,
                RunReader,
                RunWriter,
                RunListStore,
                CheckStore,
                DetachedRunStore,
                HistoryStore,
                SpikeStore,
                SampleStore,
                TargetStore,
                PresetStore,
                ExperimentStore,
                LessonStore {
    explicit Stores(const std::string& path)
        : Database(path), RunReader(static_cast<Database&>(*this)),
          RunWriter(static_cast<Database&>(*this)), RunListStore(static_cast<Database&>(*this)),
          CheckStore(static_cast<Database&>(*this)),
          DetachedRunStore(static_cast<Database&>(*this)),
          HistoryStore(static_cast<Database&>(*this)), SpikeStore(static_cast<Database&>(*this)),
          SampleStore(static_cast<Database&>(*this)), TargetStore(static_cast<Database&>(*this)),
          PresetStore(static_cast<Database&>(*this)),
          ExperimentStore(static_cast<Database&>(*this)),
          LessonStore(static_cast<Database&>(*this)) {}
};

} // namespace latlab::test
