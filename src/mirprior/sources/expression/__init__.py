"""Expression atlases."""
