"""`Doc`, and the trained models that make and compare its statements."""
