-- Every table of memory leads with `owner`, a row of `users`. Whatever changes a user's memory
-- first locks that row, so one user's changes commit in the order of their numbers.

CREATE TABLE users (
    owner         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    tenant_id     text NOT NULL,
    user_id       text NOT NULL,
    clock         bigint NOT NULL DEFAULT 0, -- the last number given to an event or a version
    indexed_seq   bigint NOT NULL DEFAULT 0, -- events up to here have their passages
    extracted_seq bigint NOT NULL DEFAULT 0, -- and up to here their claims
    epoch         bigint NOT NULL DEFAULT 0, -- rises when events go, so that search indexes reload
    facts_version bigint NOT NULL DEFAULT 0, -- the clock when claims last changed
    facts_floor   bigint NOT NULL DEFAULT 0, -- and when some last went
    graph_version bigint NOT NULL DEFAULT 0, -- the facts_version that communities were found for
    graph_wanted  boolean NOT NULL DEFAULT false, -- communities are to be found again
    reembedding   boolean NOT NULL DEFAULT false, -- `athena reembed` has yet to finish them
    due_at        timestamptz,               -- when a worker should next look
    failures      integer NOT NULL DEFAULT 0, -- failed jobs in a row
    careful_bites integer NOT NULL DEFAULT 0, -- jobs that have gone well since
    created_at    timestamptz NOT NULL DEFAULT now(),
    UNIQUE (tenant_id, user_id)
);
CREATE INDEX users_reembedding ON users (owner) WHERE reembedding;
CREATE INDEX users_due ON users (due_at) WHERE due_at IS NOT NULL;

CREATE TABLE streams (
    owner         bigint NOT NULL REFERENCES users ON DELETE CASCADE,
    id            bigint GENERATED ALWAYS AS IDENTITY,
    agent_id      text NOT NULL,
    project_id    text NOT NULL,
    channel       text NOT NULL,
    thread_id     text NOT NULL,
    identity      bytea NOT NULL,             -- a hash of those four, which may not fit an index
    era           integer NOT NULL DEFAULT 0, -- counts closeTopic; no segment spans two eras
    last_seq      bigint NOT NULL DEFAULT 0,
    last_write_at timestamptz,
    closed_until  timestamptz,                -- the end of the latest closed segment
    due_at        timestamptz,                -- when to look for a segment to close
    PRIMARY KEY (owner, id),
    UNIQUE (owner, identity)
);
CREATE INDEX streams_due ON streams (owner, due_at) WHERE due_at IS NOT NULL;

CREATE FUNCTION stream_identity(VARIADIC labels text[]) RETURNS bytea LANGUAGE sql STABLE
RETURN sha256(convert_to(labels::text, 'UTF8'));

CREATE TABLE sessions (
    owner      bigint NOT NULL REFERENCES users ON DELETE CASCADE,
    id         uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    stream_id  bigint NOT NULL,
    agent_id   text NOT NULL,
    project_id text NOT NULL,
    channel    text NOT NULL,
    thread_id  text NOT NULL,
    metadata   jsonb NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    updated_at timestamptz NOT NULL DEFAULT now(),
    standing   boolean NOT NULL DEFAULT false -- shared by the calls that name no session
);
CREATE INDEX sessions_newest ON sessions (owner, created_at, id);
CREATE UNIQUE INDEX sessions_standing ON sessions (owner, stream_id) WHERE standing;

-- A row covers one thread (agent_id is '') or one agent (thread_id is '').
CREATE TABLE pauses (
    owner     bigint NOT NULL REFERENCES users ON DELETE CASCADE,
    agent_id  text NOT NULL,
    thread_id text NOT NULL,
    until     timestamptz NOT NULL,
    PRIMARY KEY (owner, agent_id, thread_id)
);

CREATE FUNCTION paused_until(s sessions) RETURNS timestamptz LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT max(p.until) FROM pauses p
        WHERE p.owner = s.owner AND p.until > now()
          AND (p.agent_id, p.thread_id) IN ((s.agent_id, ''), ('', nullif(s.thread_id, '')))
    );
END $$;

CREATE TABLE chains (
    owner            bigint NOT NULL REFERENCES users ON DELETE CASCADE,
    id               uuid PRIMARY KEY,
    seq              bigint NOT NULL, -- the user's clock when it formed
    version          bigint NOT NULL, -- and when it was last described
    project_id       text NOT NULL,
    channel          text NOT NULL,
    thread_id        text NOT NULL,
    topic            text NOT NULL,
    summary          text NOT NULL,
    entities         text[] NOT NULL,
    metadata         jsonb NOT NULL,
    event_count      integer NOT NULL,
    quality_score    double precision NOT NULL,
    importance       double precision NOT NULL,
    density          double precision NOT NULL,
    recall_strength  double precision NOT NULL DEFAULT 1,
    last_recalled_at timestamptz,
    status           text NOT NULL DEFAULT 'ACTIVE' CHECK (status IN ('ACTIVE', 'ARCHIVED')),
    promoted         boolean NOT NULL DEFAULT false,
    stale            boolean NOT NULL DEFAULT false, -- its events changed since it was described
    centred          boolean NOT NULL DEFAULT true,  -- false while it waits for a new vector
    started_at       timestamptz NOT NULL,
    ended_at         timestamptz NOT NULL
);
CREATE INDEX chains_newest ON chains (owner, ended_at, seq);
CREATE INDEX chains_version ON chains (owner, version);
CREATE INDEX chains_stale ON chains (owner) WHERE stale OR NOT centred;
CREATE INDEX chains_active ON chains (ended_at) WHERE status = 'ACTIVE';

CREATE FUNCTION heat(c chains, at timestamptz) RETURNS double precision LANGUAGE sql IMMUTABLE
RETURN least(1, 0.7 * c.importance + 0.3 * c.density) * exp(-least(
    500, -- exp() fails on underflow
    greatest(0, extract(epoch FROM at - greatest(c.ended_at, c.last_recalled_at)))
        / (86400 * c.recall_strength)
));

-- The text of a row never changes. Coalescing adds a row in the same slot, which takes over the
-- event's id, and the row before it stays as a revision.
CREATE TABLE events (
    owner           bigint NOT NULL,
    seq             bigint NOT NULL, -- the user's clock when this row was written
    slot            bigint NOT NULL, -- the seq of the event's first row: its order of arrival
    id              uuid NOT NULL UNIQUE,
    session_id      uuid NOT NULL,
    stream_id       bigint NOT NULL,
    project_id      text NOT NULL,
    channel         text NOT NULL,
    role            text NOT NULL,
    type            text NOT NULL,
    content         text NOT NULL,
    speaker         text,
    metadata        jsonb NOT NULL,
    timestamp       timestamptz NOT NULL,
    began_at        timestamptz NOT NULL, -- the timestamp of the event's first row
    recorded_at     timestamptz NOT NULL,
    coalesced_count integer NOT NULL,
    is_revision     boolean NOT NULL,
    open_era        integer, -- its stream's era, until a closed segment takes it
    chain_id        uuid,
    blob_key        text,    -- its payload in the blob store
    blob_mime_type  text,
    sent_metadata   jsonb,   -- if it was coalesced: its own, before the earlier rows' was merged in
    PRIMARY KEY (owner, seq),
    FOREIGN KEY (owner) REFERENCES users ON DELETE CASCADE
);
CREATE INDEX events_window ON events (owner, stream_id, timestamp, slot);
CREATE INDEX events_newest ON events (owner, timestamp, slot);
CREATE INDEX events_open ON events (owner, stream_id, open_era, timestamp, slot)
    WHERE open_era IS NOT NULL;
CREATE INDEX events_chain ON events (chain_id, timestamp, slot) WHERE chain_id IS NOT NULL;
CREATE INDEX events_slot ON events (owner, slot, seq);
CREATE INDEX notes_content ON events (owner, md5(content)) WHERE type = 'NOTE';
CREATE INDEX notes_newest ON events (owner, timestamp, slot) WHERE type = 'NOTE';

-- What a note's sender calls it, and who they say it is from.
CREATE TABLE envelopes (
    owner      bigint NOT NULL,
    event_id   uuid PRIMARY KEY REFERENCES events (id) ON DELETE CASCADE,
    message_id text,
    source     text NOT NULL, -- JSON, as text because jsonb refuses NUL
    odd_source boolean NOT NULL
);
CREATE INDEX envelopes_message ON envelopes (owner, message_id) WHERE message_id IS NOT NULL;
CREATE INDEX envelopes_odd ON envelopes (owner) WHERE odd_source;

-- Blobs that no event points at: on their way in, or out. A write takes its blob's row away as it
-- commits, unless the row is doomed. So whatever crashes, no blob is lost track of or lost.
CREATE TABLE loose_blobs (
    owner  bigint NOT NULL,
    key    text PRIMARY KEY,
    doomed boolean NOT NULL,
    due_at timestamptz NOT NULL
);

-- What each idempotency key stored.
CREATE TABLE receipts (
    owner       bigint NOT NULL REFERENCES users ON DELETE CASCADE,
    key         text NOT NULL,
    slot        bigint NOT NULL,
    fingerprint text NOT NULL,
    PRIMARY KEY (owner, key, slot)
);

-- A note that was written again, and where and when.
CREATE TABLE restatements (
    owner      bigint NOT NULL REFERENCES users ON DELETE CASCADE,
    seq        bigint NOT NULL,
    slot       bigint NOT NULL,
    session_id uuid NOT NULL,
    project_id text NOT NULL,
    channel    text NOT NULL,
    timestamp  timestamptz NOT NULL,
    PRIMARY KEY (owner, seq)
);

-- There is no HNSW index: under a filter by user it misses most true neighbours.
CREATE TABLE passages (
    owner     bigint NOT NULL,
    seq       bigint NOT NULL,
    n         integer NOT NULL,
    start     integer NOT NULL, -- offsets into the event's content
    stop      integer NOT NULL,
    terms     bytea NOT NULL,   -- a 32-bit hash for each word
    traits    smallint NOT NULL,  -- bits: it asks, it tells a time, and so on
    days      integer[] NOT NULL, -- the first and last day of each period that it mentions
    digest    integer NOT NULL,   -- a hash of its text, to tell repeats
    embedding halfvec STORAGE MAIN NOT NULL,
    PRIMARY KEY (owner, seq, n),
    FOREIGN KEY (owner, seq) REFERENCES events ON DELETE CASCADE
);

CREATE TABLE chain_vectors (
    owner     bigint NOT NULL,
    chain_id  uuid PRIMARY KEY REFERENCES chains ON DELETE CASCADE,
    terms     bytea NOT NULL,
    embedding halfvec STORAGE MAIN NOT NULL
);

-- Chains that the LLM has yet to read.
CREATE TABLE refinements (
    chain_id uuid PRIMARY KEY REFERENCES chains ON DELETE CASCADE,
    due_at   timestamptz NOT NULL DEFAULT now(), -- while it is leased, when the lease runs out
    lease    uuid,
    failures integer NOT NULL DEFAULT 0
);
CREATE INDEX refinements_due ON refinements (due_at);

-- Whether the LLM took an open event for a topic break. A deletion or an edit voids it.
CREATE TABLE break_verdicts (
    owner    bigint NOT NULL REFERENCES users ON DELETE CASCADE,
    epoch    bigint NOT NULL,
    seq      bigint NOT NULL,
    is_break boolean NOT NULL,
    PRIMARY KEY (owner, epoch, seq)
);

-- One row: how the LLM has been answering.
CREATE TABLE llm (
    resting_until timestamptz NOT NULL DEFAULT now(), -- it is asked nothing until then
    cooling_until timestamptz NOT NULL DEFAULT now(), -- or about no topic break
    failures      integer NOT NULL DEFAULT 0, -- of the server, in a row
    unusable      integer NOT NULL DEFAULT 0, -- chains in a row that got no usable answer
    fault         text
);
INSERT INTO llm DEFAULT VALUES;

-- Writers leave `position` empty. Positions are given after the commit, by one process at a time,
-- so a reader who is past a position can never be overtaken by a late commit.
CREATE TABLE changes (
    owner      bigint NOT NULL,
    id         bigint GENERATED ALWAYS AS IDENTITY,
    position   bigint,
    tenant_id  text NOT NULL,
    user_id    text NOT NULL,
    thread     text, -- a hash, since changes outlive what they are about
    subject    text NOT NULL,
    kind       text NOT NULL,
    object_id  uuid NOT NULL,
    trace      text DEFAULT current_setting('athena.trace', true), -- a traceparent, when tracing
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX changes_unnumbered ON changes (id) WHERE position IS NULL;
CREATE UNIQUE INDEX changes_position ON changes (position) WHERE position IS NOT NULL;
CREATE INDEX changes_user ON changes (tenant_id, user_id, position) WHERE position IS NOT NULL;

CREATE TABLE feed (
    head   bigint NOT NULL, -- the last position given
    pruned bigint NOT NULL  -- changes up to here have been dropped
);
INSERT INTO feed VALUES (0, 0);

-- Pieces of work that kept failing, and were skipped so that the user's other work could go on.
CREATE TABLE set_aside (
    owner     bigint NOT NULL REFERENCES users ON DELETE CASCADE,
    stage     text NOT NULL,
    seqs      bigint[] NOT NULL, -- its events
    object_id uuid               -- or its chain or fact
);
CREATE INDEX set_aside_owner ON set_aside (owner);

CREATE TABLE schedules (
    name    text PRIMARY KEY,
    next_at timestamptz NOT NULL
);

-- One row: the model that made the vectors.
CREATE TABLE embedding_model (
    singleton boolean PRIMARY KEY DEFAULT true CHECK (singleton),
    name      text NOT NULL
);
