#include "core/store/schema.h"

#include <array>

namespace latlab {
namespace {

constexpr const char* tables = R"sql(
CREATE TABLE runs (
    id          INTEGER PRIMARY KEY AUTOINCREMENT, -- never reused
    uuid        TEXT NOT NULL UNIQUE,
    name        TEXT NOT NULL,
    started_at  TEXT NOT NULL,
    origin      TEXT NOT NULL,
    test        TEXT NOT NULL,
    settings    TEXT NOT NULL, -- JSON, as are loads, in_force, failure, warnings and metrics
    loads       TEXT NOT NULL,
    in_force    TEXT NOT NULL,
    deadline_ns INTEGER,
    state       TEXT NOT NULL,
    failure     TEXT,
    warnings    TEXT NOT NULL DEFAULT '[]',
    metrics     TEXT NOT NULL DEFAULT '{}',
    cursor      INTEGER NOT NULL DEFAULT 0,
    elapsed_ns  INTEGER NOT NULL DEFAULT 0,
    samples     INTEGER NOT NULL DEFAULT 0, -- these three repeat the total, for listing
    max_ns      INTEGER,
    max_is_lower_bound INTEGER NOT NULL DEFAULT 0,
    tags        TEXT NOT NULL DEFAULT '', -- with commas between them
    notes       TEXT NOT NULL DEFAULT '',
    received    INTEGER NOT NULL DEFAULT 0,
    deleted_at  INTEGER, -- Unix time; until it is purged, this can be undone
    -- These two repeat the verdict, for listing. They are NULL until a run with a deadline has
    -- ended and been judged. A migration that goes with a change of the rules sets them to NULL.
    verdict     TEXT,
    verdict_quantity TEXT,
    own_deadlines INTEGER NOT NULL DEFAULT 0, -- its series have them, in in_force
    kept_samples INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX unjudged_runs ON runs (id)
    WHERE verdict IS NULL AND (deadline_ns IS NOT NULL OR own_deadlines) AND state != 'running';
CREATE TABLE run_targets (
    run      INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    position INTEGER NOT NULL,
    name     TEXT NOT NULL,
    facts    TEXT NOT NULL, -- JSON
    PRIMARY KEY (run, position)
);
CREATE TABLE series (
    run      INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    position INTEGER NOT NULL,
    key      TEXT NOT NULL,
    name     TEXT NOT NULL,
    quantity TEXT NOT NULL,
    cpu      INTEGER,
    in_force TEXT NOT NULL,
    tally    BLOB NOT NULL,
    PRIMARY KEY (run, position)
);
CREATE TABLE slices (
    run       INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    series    INTEGER NOT NULL, -- its position
    start_ns  INTEGER NOT NULL,
    end_ns    INTEGER NOT NULL,
    min_ns    INTEGER NOT NULL,
    max_ns    INTEGER NOT NULL,
    max_at_ns INTEGER NOT NULL,
    tally     BLOB NOT NULL,
    PRIMARY KEY (run, series, start_ns)
);
CREATE TABLE events (
    id       INTEGER PRIMARY KEY,
    run      INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    at_ns    INTEGER NOT NULL,
    kind     TEXT NOT NULL,
    subject  TEXT NOT NULL,
    settings TEXT NOT NULL
);
CREATE INDEX events_by_run ON events (run);
CREATE TABLE run_checks (
    run      INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    checks   BLOB NOT NULL, -- compressed JSON, as is the snapshot
    snapshot BLOB NOT NULL
);
CREATE TABLE boot_advice (
    target     TEXT PRIMARY KEY,
    boot_id    TEXT NOT NULL,
    cpus       TEXT NOT NULL,
    parameters TEXT NOT NULL
);
CREATE TABLE targets (
    name          TEXT PRIMARY KEY,
    address       TEXT NOT NULL,
    identity_file TEXT NOT NULL,
    known_hosts   TEXT NOT NULL,
    ssh_config    TEXT NOT NULL,
    agent_file    TEXT NOT NULL,
    root_access   TEXT NOT NULL,
    allow_ssh_rsa INTEGER NOT NULL,
    patience_ns   INTEGER NOT NULL
);
CREATE TABLE readings (
    id       INTEGER PRIMARY KEY,
    run      INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    name     TEXT NOT NULL,
    start_ns INTEGER NOT NULL,
    end_ns   INTEGER NOT NULL,
    value    REAL NOT NULL,
    lowest   REAL, -- these two only if the value is a mean of several
    highest  REAL
);
CREATE INDEX readings_by_run ON readings (run);
CREATE TABLE presets (
    name   TEXT PRIMARY KEY COLLATE NOCASE,
    preset TEXT NOT NULL -- JSON
);
CREATE INDEX timelines ON slices (run, series, start_ns, end_ns, min_ns, max_ns, max_at_ns);
CREATE TABLE lesson_steps (
    lesson TEXT NOT NULL,
    step   TEXT NOT NULL,
    record TEXT NOT NULL, -- JSON
    PRIMARY KEY (lesson, step)
);
CREATE TABLE preferences (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
);
CREATE TABLE spikes (
    id              INTEGER PRIMARY KEY,
    run             INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    latency_ns      INTEGER NOT NULL,
    below_threshold INTEGER NOT NULL,
    spike           BLOB NOT NULL, -- compressed JSON
    slot            INTEGER -- of a job, which replaces the one that had it
);
CREATE INDEX spikes_by_run ON spikes (run, latency_ns);
CREATE TABLE detached_runs (
    run           INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    folder        TEXT NOT NULL, -- of its record on the target
    name          TEXT NOT NULL, -- from here on, as in targets
    address       TEXT NOT NULL,
    identity_file TEXT NOT NULL,
    known_hosts   TEXT NOT NULL,
    ssh_config    TEXT NOT NULL,
    agent_file    TEXT NOT NULL,
    root_access   TEXT NOT NULL,
    allow_ssh_rsa INTEGER NOT NULL,
    patience_ns   INTEGER NOT NULL
);
CREATE TABLE peaks (
    run      INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    position INTEGER NOT NULL, -- which five minutes of the run
    max_ns   INTEGER NOT NULL,
    PRIMARY KEY (run, position)
) WITHOUT ROWID;
CREATE TABLE experiments (
    id           INTEGER PRIMARY KEY AUTOINCREMENT, -- never reused
    started_at   TEXT NOT NULL,
    seed         INTEGER NOT NULL,
    plan         TEXT NOT NULL, -- JSON
    final_trials INTEGER -- how many it had when it finished
);
CREATE TABLE experiment_targets (
    experiment INTEGER NOT NULL REFERENCES experiments ON DELETE CASCADE,
    -- from here on, as in targets
    name TEXT NOT NULL, address TEXT NOT NULL, identity_file TEXT NOT NULL,
    known_hosts TEXT NOT NULL, ssh_config TEXT NOT NULL, agent_file TEXT NOT NULL,
    root_access TEXT NOT NULL, allow_ssh_rsa INTEGER NOT NULL, patience_ns INTEGER NOT NULL
);
CREATE TABLE trials (
    run        INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    experiment INTEGER NOT NULL REFERENCES experiments ON DELETE CASCADE,
    stage      TEXT NOT NULL,
    round      INTEGER NOT NULL,
    levels     TEXT NOT NULL, -- JSON: for each factor, a position among its levels
    took_ns    INTEGER NOT NULL,
    comparisons TEXT -- JSON, for a step of a test plan
);
CREATE INDEX trials_by_experiment ON trials (experiment);
CREATE TABLE requirements (
    target      TEXT PRIMARY KEY, -- its name, whether it is saved or not
    requirement TEXT NOT NULL -- JSON
);
CREATE TABLE run_threads (
    run     INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    threads BLOB NOT NULL -- compressed JSON
);
CREATE TABLE samples (
    id          INTEGER PRIMARY KEY, -- in the order in which they were measured
    run         INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    series      INTEGER NOT NULL,
    earliest_ns INTEGER NOT NULL,
    latest_ns   INTEGER NOT NULL,
    count       INTEGER NOT NULL,
    packed      BLOB NOT NULL
);
CREATE INDEX samples_by_series ON samples (run, series, id, earliest_ns, latest_ns, count);
)sql";

constexpr std::array migrations{R"sql(
ALTER TABLE runs ADD COLUMN verdict TEXT;
ALTER TABLE runs ADD COLUMN verdict_quantity TEXT;
CREATE INDEX unjudged_runs ON runs (id)
    WHERE verdict IS NULL AND deadline_ns IS NOT NULL AND state != 'running';
)sql",
                                R"sql(
CREATE TABLE requirements (
    target      TEXT PRIMARY KEY, -- its name, whether it is saved or not
    requirement TEXT NOT NULL -- JSON
);
)sql",
                                R"sql(
ALTER TABLE runs ADD COLUMN own_deadlines INTEGER NOT NULL DEFAULT 0;
ALTER TABLE spikes ADD COLUMN slot INTEGER;
DROP INDEX unjudged_runs;
CREATE INDEX unjudged_runs ON runs (id)
    WHERE verdict IS NULL AND (deadline_ns IS NOT NULL OR own_deadlines) AND state != 'running';
CREATE TABLE run_threads (
    run     INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    threads BLOB NOT NULL -- compressed JSON
);
)sql",
                                R"sql(
ALTER TABLE runs ADD COLUMN kept_samples INTEGER NOT NULL DEFAULT 0;
CREATE TABLE samples (
    id          INTEGER PRIMARY KEY, -- in the order in which they were measured
    run         INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    series      INTEGER NOT NULL,
    earliest_ns INTEGER NOT NULL,
    latest_ns   INTEGER NOT NULL,
    count       INTEGER NOT NULL,
    packed      BLOB NOT NULL
);
CREATE INDEX samples_by_series ON samples (run, series, id, earliest_ns, latest_ns, count);
)sql",
                                R"sql(
ALTER TABLE trials ADD COLUMN comparisons TEXT;
)sql"};

} // namespace

const Schema& currentSchema() {
    static const Schema schema{tables, 7, migrations};
    return schema;
}

} // namespace latlab
