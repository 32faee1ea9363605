"""The kinds of constraint: contacts, the general joint and row joints."""
