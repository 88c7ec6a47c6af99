"""The commands for settings, diagnostics and backups."""
