"""The store's side of an import. Files are read where the caller is, in `exchange`."""
