"""The rules that each propose one part of a Reading of label images."""
