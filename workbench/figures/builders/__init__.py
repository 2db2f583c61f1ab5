"""The figures that tasks share: functions from a study and a view to a description."""
