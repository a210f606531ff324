"""What every language is built from, and how languages are stacked."""
