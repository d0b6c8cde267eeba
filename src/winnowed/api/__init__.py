"""The table of operations that every interface shares, run in this process or on a server."""
