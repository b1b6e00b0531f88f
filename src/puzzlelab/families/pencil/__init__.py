"""The genres of pencil puzzle. Each is one file on public names, as a user's is."""
