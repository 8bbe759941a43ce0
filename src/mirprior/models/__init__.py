"""The models: one module per method, behind one interface."""
