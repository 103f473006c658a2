"""Postgres: connections, migrations, tables and pages."""
