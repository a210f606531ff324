"""What Harbor itself says. These modules import it, and so fail to import where it is missing."""
