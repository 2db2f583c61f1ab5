"""The parsers of the formats of tables. They give cells, and no column a role."""
