"""What images look like, as vectors. It needs the optional extra, and a model that the user has given."""
