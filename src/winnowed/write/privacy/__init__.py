"""What is kept out of a conversation, and how far that reaches into its later turns."""
