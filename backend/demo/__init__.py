"""What `hemolux-server demo` opens on."""
