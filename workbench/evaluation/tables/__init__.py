"""The parts that all results from tables share."""
