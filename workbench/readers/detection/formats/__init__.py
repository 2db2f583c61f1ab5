"""The formats of box files. Each reader gives a `BoxFile` in the file's own terms."""
