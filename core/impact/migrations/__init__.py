"""What SQL migrations for PostgreSQL and MySQL put at risk."""
