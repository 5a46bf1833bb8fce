"""Documents and forms as plain data, and the renderers that show them."""
