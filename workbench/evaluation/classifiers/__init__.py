"""The parts that binary and multiclass results share."""
