"""The `taskmint` command."""
