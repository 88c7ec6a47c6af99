"""Output to the terminal, its clipboard and the web browser."""
