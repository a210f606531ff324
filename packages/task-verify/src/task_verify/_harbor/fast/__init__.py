"""A Harbor environment that builds each image once, and talks to a container through one pipe."""
