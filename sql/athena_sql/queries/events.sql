-- name: append
SELECT ordinal, outcome, wake, (event).* FROM append_events($1, $2, $3)

-- name: with_user
SELECT e.*, u.tenant_id, u.user_id FROM events e JOIN users u USING (owner) WHERE e.id = $1

-- name: by_ids
SELECT * FROM events WHERE id = ANY ($1)
