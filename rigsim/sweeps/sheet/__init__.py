"""A contact sheet of a sweep: each row as a strip of frames."""
