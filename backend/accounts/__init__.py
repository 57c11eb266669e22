"""Sites, users, their roles and their credentials."""
