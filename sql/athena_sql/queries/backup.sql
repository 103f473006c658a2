-- name: is_set_up
SELECT to_regclass('athena.migrations') IS NOT NULL

-- name: version
SELECT coalesce(max(version), 0) FROM athena.migrations

-- name: tables
-- Each with its columns and the tables that it refers to. Loose blobs are left out: a restored
-- copy that swept them could delete payloads that the original has claimed since.
SELECT relname::text AS name, ARRAY(
    SELECT attname::text FROM pg_attribute
    WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = '' ORDER BY attnum
) AS columns, ARRAY(
    SELECT parent.relname::text FROM pg_constraint JOIN pg_class parent ON parent.oid = confrelid
    WHERE conrelid = c.oid AND confrelid <> c.oid
) AS parents
FROM pg_class c
WHERE relnamespace = 'athena'::regnamespace AND relkind = 'r'
  AND relname NOT IN ('migrations', 'loose_blobs')
ORDER BY relname

-- name: sequences
SELECT sequencename::text, last_value FROM pg_sequences
WHERE schemaname = 'athena' AND last_value IS NOT NULL

-- name: set_sequence
SELECT setval(format('athena.%I', $1::text), $2)

-- name: blob_keys
SELECT DISTINCT blob_key FROM events WHERE blob_key IS NOT NULL

-- name: holds_data
SELECT EXISTS (SELECT FROM users) OR EXISTS (SELECT FROM analysts)

-- name: for_all_tables
-- The command $1 on the tables $2.
SELECT $1::text || ' ' || string_agg(format('athena.%I', name), ', ') FROM unnest($2::text[]) name

-- name: no_timeouts
SET statement_timeout = 0; SET idle_in_transaction_session_timeout = 0
