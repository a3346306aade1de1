-- Version 1. Times are milliseconds since the Unix epoch.
CREATE TABLE incidents (
    id TEXT PRIMARY KEY,
    state TEXT NOT NULL,
    confirmed_at INTEGER NOT NULL,
    last_seen INTEGER NOT NULL,
    process TEXT NOT NULL,
    pid INTEGER NOT NULL,
    uid INTEGER NOT NULL,
    user TEXT,
    browser TEXT NOT NULL,
    unit TEXT,
    container TEXT,
    cpu_seconds REAL NOT NULL,
    score REAL,
    model_version TEXT NOT NULL,
    evidence TEXT NOT NULL,
    basis TEXT NOT NULL,
    pod_uid TEXT,
    pod_namespace TEXT,
    pod_name TEXT
);
CREATE INDEX incidents_by_age ON incidents (last_seen);

CREATE TABLE origins (
    incident TEXT NOT NULL REFERENCES incidents ON DELETE CASCADE,
    origin TEXT NOT NULL,
    PRIMARY KEY (incident, origin)
) WITHOUT ROWID;

CREATE TABLE actions (
    incident TEXT NOT NULL REFERENCES incidents ON DELETE CASCADE,
    at INTEGER NOT NULL,
    action TEXT NOT NULL,
    method TEXT,
    reason TEXT
);
CREATE INDEX actions_by_incident ON actions (incident);

CREATE TABLE windows (
    incident TEXT PRIMARY KEY REFERENCES incidents ON DELETE CASCADE,
    architecture TEXT NOT NULL,
    bursts BLOB NOT NULL
);

CREATE TABLE consents (
    uid INTEGER NOT NULL,
    subject TEXT NOT NULL,
    expires_at INTEGER NOT NULL,
    PRIMARY KEY (uid, subject)
) WITHOUT ROWID;
