"""What is kept: the tables of the database, its migrations and its queues."""
