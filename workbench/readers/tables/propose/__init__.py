"""The rules that propose whole Readings of a table, each with its evidence."""
