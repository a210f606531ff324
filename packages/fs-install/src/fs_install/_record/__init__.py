"""What was installed, and how much of it is still as it was."""
