"""What people read, independent of where they read it."""
