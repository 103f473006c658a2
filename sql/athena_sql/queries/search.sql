-- name: new_events
-- Content comes along only where no worker has stored the event's passages yet.
SELECT seq, slot, stream_id, project_id, channel, role, type, speaker,
       date_part('epoch', timestamp) AS time,
       CASE WHEN seq > $3 OR seq IN (
           SELECT seqs[1] FROM set_aside WHERE owner = $1 AND stage = 'index'
       ) THEN content END AS content
FROM events WHERE owner = $1 AND seq > $2 ORDER BY seq

-- name: new_passages
SELECT seq, n, start, stop, terms, traits, days, digest, halfvec_send(embedding) AS embedding
FROM passages WHERE owner = $1 AND seq > $2 AND seq <= $3 ORDER BY seq, n

-- name: new_chains
SELECT c.id, c.project_id, c.channel, date_part('epoch', c.ended_at) AS ended,
       v.terms, v.embedding, ARRAY(SELECT slot FROM events WHERE chain_id = c.id) AS slots
FROM chains c JOIN chain_vectors v ON v.chain_id = c.id
WHERE c.owner = $1 AND c.version > $2 ORDER BY c.version

-- name: slots_with_metadata
SELECT coalesce(array_agg(slot), '{}') FROM events
WHERE owner = $1 AND NOT is_revision AND metadata @> $2

-- name: found_events
-- The passage may belong to a revision; the event is always the current one.
SELECT hit.seq AS hit_seq, CASE WHEN hit.is_revision THEN hit.content END AS revised, e.*
FROM events hit CROSS JOIN LATERAL (
    SELECT * FROM events WHERE owner = $1 AND slot = hit.slot ORDER BY seq DESC LIMIT 1
) e
WHERE hit.owner = $1 AND hit.seq = ANY ($2)
