"""The language of filters, and what passes one."""
