"""Each renderer shows any document, and composes nothing."""
