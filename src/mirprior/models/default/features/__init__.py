"""The features of the pair MLP, one module per group. Their names are stored with the weights, and must not change."""
