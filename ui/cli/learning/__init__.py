"""The commands that demonstrate, inspect and evaluate the learners."""
