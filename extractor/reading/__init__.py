"""Reading: a pure function from the bytes of one file to what it declares and uses."""
