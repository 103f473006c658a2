-- Claims are the record: what each event says. A reader's facts follow from the claims that the
-- reader sees. `facts` and `entities` hold the outcome for one who sees them all, and the graph
-- holds their shape. All three change in the transaction that changes the claims.

CREATE TABLE claims (
    owner        bigint NOT NULL,
    seq          bigint NOT NULL, -- its event
    stated       bigint NOT NULL, -- the event's slot, or the seq of a note's restatement
    origin       text NOT NULL,
    key          uuid NOT NULL,   -- a hash of subject, relation and object, the same for any user
    stance       text NOT NULL,
    n            integer NOT NULL, -- its order within the event
    slot         bigint NOT NULL,
    version      bigint NOT NULL,
    chain_id     uuid,             -- the chain that was read, for a promotion or an LLM
    matter       uuid NOT NULL,    -- shared by facts that can end each other
    fact_id      uuid NOT NULL,
    relation     text NOT NULL,
    confidence   double precision NOT NULL,
    -- A denial names nothing, since the names may come from an event that is deleted before it.
    subject_id   uuid,
    subject_name text,
    subject_kind text,
    object_id    uuid,
    object_name  text,
    object_kind  text,
    project_id   text NOT NULL,
    channel      text NOT NULL,
    timestamp    timestamptz NOT NULL,
    recorded_at  timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (owner, seq, stated, origin, key, stance),
    FOREIGN KEY (owner, seq) REFERENCES events ON DELETE CASCADE
);
CREATE INDEX claims_matter ON claims (owner, matter);
CREATE INDEX claims_version ON claims (owner, version);
CREATE INDEX claims_fact ON claims (fact_id, timestamp, stated, n);
CREATE INDEX claims_subject ON claims (subject_id);
CREATE INDEX claims_object ON claims (object_id);
CREATE INDEX claims_chain ON claims (chain_id) WHERE chain_id IS NOT NULL;

CREATE TABLE entities (
    owner        bigint NOT NULL REFERENCES users ON DELETE CASCADE,
    id           uuid PRIMARY KEY,
    name         text NOT NULL,
    kind         text NOT NULL,
    is_user      boolean NOT NULL,
    community    integer,
    bridge_score integer NOT NULL DEFAULT 0
);
CREATE INDEX entities_owner ON entities (owner);

CREATE TABLE facts (
    owner       bigint NOT NULL REFERENCES users ON DELETE CASCADE,
    id          uuid PRIMARY KEY,
    matter      uuid NOT NULL,
    subject_id  uuid NOT NULL,
    relation    text NOT NULL,
    object_id   uuid NOT NULL,
    statement   text NOT NULL,
    confidence  double precision NOT NULL,
    weight      integer NOT NULL,
    valid_from  timestamptz NOT NULL, -- of the latest period in which it held
    valid_to    timestamptz,
    periods     tstzmultirange NOT NULL,
    recorded_at timestamptz NOT NULL,
    embedded    boolean NOT NULL DEFAULT false
);
CREATE INDEX facts_matter ON facts (owner, matter);
CREATE INDEX facts_newest ON facts (owner, valid_from, id);
CREATE INDEX facts_unembedded ON facts (owner) WHERE NOT embedded;

CREATE TABLE fact_vectors (
    owner     bigint NOT NULL,
    fact_id   uuid PRIMARY KEY REFERENCES facts ON DELETE CASCADE,
    version   bigint NOT NULL,
    embedding halfvec STORAGE MAIN NOT NULL
);
CREATE INDEX fact_vectors_version ON fact_vectors (owner, version);

-- Nothing written up to `seq` may support this fact again.
CREATE TABLE forgotten (
    owner bigint NOT NULL REFERENCES users ON DELETE CASCADE,
    key   uuid NOT NULL,
    seq   bigint NOT NULL,
    PRIMARY KEY (owner, key)
);

-- The work that waits for a user, apart from segments to close. It stops counting at `most`.
CREATE FUNCTION pending(u users, most bigint) RETURNS bigint LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN u.graph_wanted::int + (SELECT count(*) FROM (
        SELECT FROM events WHERE owner = u.owner AND seq > least(u.indexed_seq, u.extracted_seq)
        UNION ALL SELECT FROM restatements WHERE owner = u.owner AND seq > u.extracted_seq
        UNION ALL SELECT FROM chains WHERE owner = u.owner AND (stale OR NOT centred)
        UNION ALL SELECT FROM facts WHERE owner = u.owner AND NOT embedded
        LIMIT most
    ) work);
END $$;

-- The planner's statistics would keep samples of text after it has been deleted.
DO $$
DECLARE
    c record;
BEGIN
    FOR c IN
        SELECT attrelid::regclass AS name, attname FROM pg_attribute JOIN pg_class t ON t.oid = attrelid
        WHERE relnamespace = 'athena'::regnamespace AND relkind = 'r' AND attnum > 0
          AND atttypid IN ('text'::regtype, 'text[]'::regtype, 'jsonb'::regtype)
          AND attname NOT IN ('tenant_id', 'user_id', 'type', 'role', 'status', 'stance', 'origin')
    LOOP
        EXECUTE format('ALTER TABLE %s ALTER %I SET STATISTICS 0', c.name, c.attname);
    END LOOP;
END $$;
