"""Finding the names of people in a text."""
