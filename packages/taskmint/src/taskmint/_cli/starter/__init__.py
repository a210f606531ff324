"""What `taskmint init` writes: a template, fitted to rows if there are some."""
