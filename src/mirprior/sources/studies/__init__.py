"""Case-control studies."""
