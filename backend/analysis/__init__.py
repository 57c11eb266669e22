"""What models saw, and what that means for fields and slides."""
