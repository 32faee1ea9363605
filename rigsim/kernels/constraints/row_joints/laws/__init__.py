"""One short file to a type of joint: its rows' values, and their Jacobians."""
