"""In-line holograms: one frame to the wave at the specimen."""
