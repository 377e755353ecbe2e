"""The program that puts a C library behind the line protocol."""
