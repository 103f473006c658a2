-- name: append
SELECT ordinal, outcome, wake, (event).* FROM append_events($1, $2, $3)

-- name: with_user
SELECT e.*, u.tenant_id, u.user_id FROM events e JOIN users u USING (owner) WHERE e.id = $1

-- name: by_ids
SELECT * FROM events WHERE id = ANY ($1)

-- name: window
SELECT * FROM events
WHERE owner = $1 AND stream_id = $2 AND type <> 'NOTE' AND NOT is_revision
  AND ($4::text[] IS NULL OR type = ANY ($4))
ORDER BY timestamp DESC, slot DESC LIMIT $3

-- name: recent_notes
-- A note that was written again is as recent as its latest restatement.
SELECT e.* FROM (
    SELECT slot, max(timestamp) AS stated_at, max(seq) AS seq FROM (
        (SELECT slot, timestamp, slot AS seq FROM events
         WHERE owner = $1 AND type = 'NOTE' AND project_id IN ('', $2) AND channel IN ('', $3)
         ORDER BY timestamp DESC, slot DESC LIMIT $4)
        UNION ALL
        (SELECT slot, timestamp, seq FROM restatements
         WHERE owner = $1 AND project_id IN ('', $2) AND channel IN ('', $3)
         ORDER BY seq DESC LIMIT $4)
    ) statements GROUP BY slot
) latest
CROSS JOIN LATERAL (SELECT * FROM events WHERE owner = $1 AND slot = latest.slot LIMIT 1) e
ORDER BY latest.stated_at DESC, latest.seq DESC LIMIT $4
