"""Eight float32 values as one, and the vectors and tables that are made of them."""
