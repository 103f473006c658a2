-- What workers have counted, for whichever API process is scraped.
CREATE TABLE totals (
    name  text,
    label text,
    value double precision NOT NULL,
    PRIMARY KEY (name, label)
);

-- The traceparents of the latest calls that left work for a user, oldest first.
CREATE TABLE causes (
    owner  bigint PRIMARY KEY REFERENCES users ON DELETE CASCADE,
    traces text[] NOT NULL
);

CREATE FUNCTION keep_cause() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO causes AS c VALUES (NEW.owner, ARRAY[current_setting('athena.cause')])
    ON CONFLICT (owner) DO UPDATE
    SET traces = c.traces[greatest(1, cardinality(c.traces) - 30):] || excluded.traces;
    RETURN NULL;
END $$;

-- Only a process that traces ever sets athena.cause.
CREATE TRIGGER keep_cause AFTER UPDATE OF due_at ON users FOR EACH ROW
WHEN (current_setting('athena.cause', true) <> '') EXECUTE FUNCTION keep_cause();
