"""What `shell_file` is built from."""
