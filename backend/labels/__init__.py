"""What people say is in a field."""
