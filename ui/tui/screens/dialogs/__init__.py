"""The base classes of dialogs, and the generic prompts and pickers."""
