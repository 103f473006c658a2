-- One vertex label and one edge label; kinds and relations are properties. AGE makes no indexes
-- of its own, and Cypher uses these only for `WHERE x.owner = ...`, never for map patterns.
SELECT create_graph('athena_graph');
SELECT create_vlabel('athena_graph', 'entity');
SELECT create_elabel('athena_graph', 'fact');

CREATE UNIQUE INDEX entity_id ON athena_graph.entity (id);
CREATE UNIQUE INDEX entity_key ON athena_graph.entity (
    agtype_access_operator(properties, '"owner"'::agtype),
    agtype_access_operator(properties, '"key"'::agtype)
);

CREATE UNIQUE INDEX fact_id ON athena_graph.fact (id);
CREATE UNIQUE INDEX fact_key ON athena_graph.fact (
    start_id, end_id, agtype_access_operator(properties, '"relation"'::agtype)
);
CREATE INDEX fact_end ON athena_graph.fact (end_id);
CREATE INDEX fact_owner ON athena_graph.fact (
    agtype_access_operator(properties, '"owner"'::agtype)
);

ALTER TABLE athena_graph.fact
    ADD FOREIGN KEY (start_id) REFERENCES athena_graph.entity (id) ON DELETE CASCADE,
    ADD FOREIGN KEY (end_id) REFERENCES athena_graph.entity (id) ON DELETE CASCADE;

-- The planner's samples would keep deleted names. This is the parent of every vertex table.
ALTER TABLE athena_graph._ag_label_vertex ALTER properties SET STATISTICS 0;

CREATE OR REPLACE FUNCTION vertex(owner bigint, key uuid) RETURNS graphid
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT id FROM athena_graph.entity
        WHERE agtype_access_operator(properties, '"owner"'::agtype) = owner::text::agtype
          AND agtype_access_operator(properties, '"key"'::agtype) = to_jsonb(key)::text::agtype
    );
END $$;
