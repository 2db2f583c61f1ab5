"""The frozen records that all layers share: datasets, predictions, geometry, options, notes and errors."""
