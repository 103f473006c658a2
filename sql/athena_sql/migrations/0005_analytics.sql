-- What analysts read. Anyone may select from these views, and gets the rows of the tenant that
-- their login is tied to, or none. They go by session_user, which no SET of an analyst's changes.
--
-- Each is a security barrier, so that a caller's functions and casts meet no hidden row. Each also
-- ends in OFFSET 0: a barrier lets `=` and `<` through to the table, where the row counts of
-- EXPLAIN ANALYZE would spell out another tenant's text.

CREATE TABLE analysts (
    name            text PRIMARY KEY,
    role            regrole NOT NULL, -- so that a later role of the same name inherits nothing
    tenant_id       text NOT NULL,
    verifier        text NOT NULL,    -- of its password, for backups: only superusers see Postgres's
    timeout_seconds integer NOT NULL,
    created_at      timestamptz NOT NULL DEFAULT now()
);

CREATE VIEW visible_users AS
SELECT owner, tenant_id, user_id, created_at FROM users
WHERE tenant_id = (
    SELECT tenant_id FROM analysts
    WHERE name = session_user AND pg_get_userbyid(role) = session_user
) OR (SELECT has_table_privilege(session_user, 'athena.users'::regclass, 'SELECT'));

CREATE SCHEMA analytics;
COMMENT ON SCHEMA analytics IS 'Read-only views of Athena''s memory, for one tenant.';

CREATE VIEW analytics.users WITH (security_barrier) AS
SELECT tenant_id, user_id, created_at FROM visible_users
OFFSET 0;
COMMENT ON VIEW analytics.users IS 'People who have a memory.';
COMMENT ON COLUMN analytics.users.created_at IS 'When Athena first saw them.';

CREATE VIEW analytics.sessions WITH (security_barrier) AS
SELECT s.id, u.tenant_id, u.user_id, s.agent_id, s.project_id, s.channel, s.thread_id, s.metadata,
       s.created_at, s.updated_at
FROM visible_users u JOIN sessions s USING (owner)
OFFSET 0;
COMMENT ON VIEW analytics.sessions IS
    'Handles on a user''s memory, each for one agent, project and chat.';
COMMENT ON COLUMN analytics.sessions.metadata IS 'As it was sent.';
COMMENT ON COLUMN analytics.sessions.created_at IS 'When it was created.';
COMMENT ON COLUMN analytics.sessions.updated_at IS 'When it last wrote.';

CREATE VIEW analytics.events WITH (security_barrier) AS
SELECT e.id, u.tenant_id, u.user_id, coalesce(s.agent_id, t.agent_id) AS agent_id, e.project_id,
       e.channel, t.thread_id, e.session_id, e.chain_id, e.role, e.type, e.content, e.speaker,
       e.metadata, e.timestamp, e.recorded_at, e.slot AS arrival_order, e.coalesced_count,
       e.blob_mime_type
FROM visible_users u JOIN events e USING (owner)
JOIN streams t ON t.owner = e.owner AND t.id = e.stream_id
LEFT JOIN sessions s ON s.id = e.session_id
WHERE NOT e.is_revision
OFFSET 0;
COMMENT ON VIEW analytics.events IS
    'What was said or done. A coalesced event has only its latest text here.';
COMMENT ON COLUMN analytics.events.session_id IS 'The session that stored it.';
COMMENT ON COLUMN analytics.events.chain_id IS 'Null for notes, small talk and open topics.';
COMMENT ON COLUMN analytics.events.role IS 'USER, AGENT or SYSTEM.';
COMMENT ON COLUMN analytics.events.type IS 'MESSAGE, THOUGHT, ACTION, OBSERVATION or NOTE.';
COMMENT ON COLUMN analytics.events.content IS 'Its whole text.';
COMMENT ON COLUMN analytics.events.speaker IS 'Who said it, in a conversation of several.';
COMMENT ON COLUMN analytics.events.metadata IS 'As it was sent.';
COMMENT ON COLUMN analytics.events.timestamp IS 'When it happened.';
COMMENT ON COLUMN analytics.events.recorded_at IS 'When Athena stored it.';
COMMENT ON COLUMN analytics.events.arrival_order IS 'Orders one user''s events of equal time.';
COMMENT ON COLUMN analytics.events.coalesced_count IS 'How many writes it stands for.';
COMMENT ON COLUMN analytics.events.blob_mime_type IS 'Its payload''s media type, if it has one.';

CREATE VIEW analytics.chains WITH (security_barrier) AS
SELECT c.id, u.tenant_id, u.user_id, c.project_id, c.channel, c.thread_id, c.topic, c.summary,
       c.entities, c.metadata, c.status, c.promoted, c.quality_score, c.event_count,
       heat(c, statement_timestamp()) AS heat, c.importance, c.density, c.recall_strength,
       c.last_recalled_at, c.started_at, c.ended_at,
       (SELECT max(e.recorded_at) FROM events e WHERE e.chain_id = c.id) AS recorded_at,
       v.embedding::vector AS embedding
FROM visible_users u JOIN chains c USING (owner)
LEFT JOIN chain_vectors v ON v.chain_id = c.id
OFFSET 0;
COMMENT ON VIEW analytics.chains IS 'Events on one topic.';
COMMENT ON COLUMN analytics.chains.topic IS 'What it is about, in a few words.';
COMMENT ON COLUMN analytics.chains.summary IS 'What it says.';
COMMENT ON COLUMN analytics.chains.entities IS 'The people, places and things that it names.';
COMMENT ON COLUMN analytics.chains.metadata IS 'The metadata that its events agree on.';
COMMENT ON COLUMN analytics.chains.status IS 'ACTIVE, or ARCHIVED once it has gone cold.';
COMMENT ON COLUMN analytics.chains.promoted IS 'Whether it reached long-term memory.';
COMMENT ON COLUMN analytics.chains.quality_score IS 'How well it holds together, from 0 to 1.';
COMMENT ON COLUMN analytics.chains.event_count IS 'How many events it has.';
COMMENT ON COLUMN analytics.chains.heat IS 'How alive it is as of this query, from 0 to 1.';
COMMENT ON COLUMN analytics.chains.importance IS 'Its lasting value, from 0 to 1.';
COMMENT ON COLUMN analytics.chains.density IS 'How much work it shows, from 0 to 1.';
COMMENT ON COLUMN analytics.chains.recall_strength IS 'From 1. The higher, the slower it cools.';
COMMENT ON COLUMN analytics.chains.last_recalled_at IS 'When a search last returned it.';
COMMENT ON COLUMN analytics.chains.started_at IS 'The time of its first event.';
COMMENT ON COLUMN analytics.chains.ended_at IS 'The time of its last event.';
COMMENT ON COLUMN analytics.chains.recorded_at IS 'When the last of its events arrived.';
COMMENT ON COLUMN analytics.chains.embedding IS 'Its meaning. <=> gives the cosine distance.';

CREATE VIEW analytics.entities WITH (security_barrier) AS
SELECT e.id, u.tenant_id, u.user_id, e.name, e.kind, e.is_user, e.community, e.bridge_score
FROM visible_users u JOIN entities e USING (owner)
OFFSET 0;
COMMENT ON VIEW analytics.entities IS 'Whoever and whatever facts are about.';
COMMENT ON COLUMN analytics.entities.name IS 'As it was written; for the user, their id.';
COMMENT ON COLUMN analytics.entities.kind IS 'What sort of thing it is.';
COMMENT ON COLUMN analytics.entities.is_user IS 'Whether it is the owner of this memory.';
COMMENT ON COLUMN analytics.entities.community IS 'Its group in the user''s graph, once found.';
COMMENT ON COLUMN analytics.entities.bridge_score IS 'How many other communities it touches.';

CREATE VIEW analytics.facts WITH (security_barrier) AS
SELECT f.id, u.tenant_id, u.user_id, f.subject_id, s.name AS subject, f.relation, f.object_id,
       o.name AS object, f.statement, f.confidence, f.weight, f.valid_from, f.valid_to,
       f.recorded_at
FROM visible_users u JOIN facts f USING (owner)
JOIN entities s ON s.id = f.subject_id JOIN entities o ON o.id = f.object_id
OFFSET 0;
COMMENT ON VIEW analytics.facts IS
    'Relations between entities, from the evidence of every project and channel.';
COMMENT ON COLUMN analytics.facts.subject_id IS 'The entity that it is about.';
COMMENT ON COLUMN analytics.facts.subject IS 'That entity''s name.';
COMMENT ON COLUMN analytics.facts.relation IS 'How the subject stands to the object.';
COMMENT ON COLUMN analytics.facts.object_id IS 'The entity at its other end.';
COMMENT ON COLUMN analytics.facts.object IS 'That entity''s name.';
COMMENT ON COLUMN analytics.facts.statement IS 'The fact as a sentence.';
COMMENT ON COLUMN analytics.facts.confidence IS '1 if asserted, less if read or inferred.';
COMMENT ON COLUMN analytics.facts.weight IS 'How many events support it.';
COMMENT ON COLUMN analytics.facts.valid_from IS 'When its latest period began.';
COMMENT ON COLUMN analytics.facts.valid_to IS 'When that period ended; null while it holds.';
COMMENT ON COLUMN analytics.facts.recorded_at IS 'When Athena first learned it.';

CREATE VIEW analytics.fact_evidence WITH (security_barrier) AS
SELECT DISTINCT c.fact_id, e.id AS event_id, u.tenant_id, u.user_id, e.project_id, e.channel,
       e.timestamp, e.recorded_at
FROM visible_users u JOIN claims c USING (owner) JOIN events e USING (owner, seq)
JOIN facts f ON f.id = c.fact_id
WHERE c.stance <> 'DENIES' AND NOT e.is_revision
OFFSET 0;
COMMENT ON VIEW analytics.fact_evidence IS 'One row for each fact and event that supports it.';
COMMENT ON COLUMN analytics.fact_evidence.fact_id IS 'The fact.';
COMMENT ON COLUMN analytics.fact_evidence.event_id IS 'The event that supports it.';
COMMENT ON COLUMN analytics.fact_evidence.timestamp IS 'When the event happened.';
COMMENT ON COLUMN analytics.fact_evidence.recorded_at IS 'When Athena stored the event.';

CREATE VIEW analytics.daily_activity WITH (security_barrier) AS
SELECT (timestamp AT TIME ZONE 'UTC')::date AS day, tenant_id, user_id, agent_id, project_id,
       channel, count(*) AS events,
       count(*) FILTER (WHERE type = 'MESSAGE' AND role = 'USER') AS user_messages,
       count(*) FILTER (WHERE type = 'MESSAGE' AND role = 'AGENT') AS agent_messages,
       count(*) FILTER (WHERE type = 'NOTE') AS notes, count(DISTINCT session_id) AS sessions
FROM analytics.events
GROUP BY 1, 2, 3, 4, 5, 6
OFFSET 0;
COMMENT ON VIEW analytics.daily_activity IS
    'Counts of events for each day, user, agent, project and channel.';
COMMENT ON COLUMN analytics.daily_activity.day IS 'The day, in UTC, on which they happened.';
COMMENT ON COLUMN analytics.daily_activity.events IS 'Events of every type.';
COMMENT ON COLUMN analytics.daily_activity.user_messages IS 'Messages from the user.';
COMMENT ON COLUMN analytics.daily_activity.agent_messages IS 'Messages from the agent.';
COMMENT ON COLUMN analytics.daily_activity.notes IS 'Notes.';
COMMENT ON COLUMN analytics.daily_activity.sessions IS 'Sessions that stored them.';

-- The columns that mean the same in every view.
DO $$
DECLARE
    command text;
BEGIN
    FOR command IN
        SELECT format('COMMENT ON COLUMN analytics.%I.%I IS %L', table_name, column_name, meaning)
        FROM information_schema.columns JOIN (VALUES
            ('id', 'Its id in the API.'),
            ('tenant_id', 'The tenant.'),
            ('user_id', 'Whose memory it is.'),
            ('agent_id', 'The agent that wrote.'),
            ('project_id', 'The project; empty for the global pool.'),
            ('channel', 'The channel; empty for the shared one.'),
            ('thread_id', 'The chat, where a user has several.')
        ) shared (name, meaning) ON name = column_name
        WHERE table_schema = 'analytics'
    LOOP
        EXECUTE command;
    END LOOP;
END $$;

GRANT USAGE ON SCHEMA analytics TO PUBLIC;
GRANT SELECT ON ALL TABLES IN SCHEMA analytics TO PUBLIC;
