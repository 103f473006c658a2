-- name: find
SELECT owner, tenant_id, user_id, clock, indexed_seq, epoch FROM users
WHERE tenant_id = $1 AND user_id = $2

-- name: by_owners
SELECT owner, tenant_id, user_id, clock, indexed_seq, epoch FROM users WHERE owner = ANY ($1)

-- name: ensure
-- The update changes nothing, but returns and locks a row that exists.
INSERT INTO users (tenant_id, user_id) VALUES ($1, $2)
ON CONFLICT (tenant_id, user_id) DO UPDATE SET clock = users.clock
RETURNING owner

-- name: lock
SELECT owner, tenant_id, user_id, clock, indexed_seq, epoch FROM users
WHERE owner = $1 FOR NO KEY UPDATE

-- name: tick
UPDATE users SET clock = clock + 1 WHERE owner = $1 RETURNING clock

-- name: make_due
UPDATE users SET due_at = least(due_at, now()) WHERE owner = $1
