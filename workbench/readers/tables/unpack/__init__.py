"""Values that a file packs into lists or numbered columns, made into plain columns that can take a role."""
