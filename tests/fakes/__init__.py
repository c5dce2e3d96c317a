"""Local stand-ins for outside services, with their real wire shapes, limits and errors."""
