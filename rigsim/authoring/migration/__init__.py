"""`rigsim migrate`: updating joint definitions from older tools."""
