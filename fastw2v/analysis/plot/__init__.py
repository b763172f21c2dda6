"""Pictures of words and of the loss."""
