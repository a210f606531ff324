"""A template folder, read into parts that each give a row some files."""
