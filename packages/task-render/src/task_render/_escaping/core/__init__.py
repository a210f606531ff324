"""What every language builds on: the skeleton, places, and the rules that they share."""
