"""What one user has: settings, the address, browser storage and links."""
