"""One package for each task, with its result, findings, figures and layout. `registry.py` lists them."""
