"""What a task takes from outside its folder: images, variables of the host, and host paths."""
