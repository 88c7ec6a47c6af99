"""The commands for reminders, the profile, the service and the sensors."""
