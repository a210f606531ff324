"""A template's `taskmint.toml`, and the Jinja in it."""
