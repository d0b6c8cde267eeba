"""Documents: reading, splitting, storing and citing them."""
