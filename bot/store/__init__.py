"""What is never lost, in SQLite or PostgreSQL: `database` opens it, and a module for each kind of record."""
