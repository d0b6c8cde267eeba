"""Taking a user's data out, and bringing it back."""
