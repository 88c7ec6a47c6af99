"""Predicts the decisions for upcoming reminders, and suggests rules and lead times for them."""
