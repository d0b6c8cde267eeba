"""Episodes: the account of a session, written when it closes."""
