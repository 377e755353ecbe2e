"""What ``find_schedule(k)`` returns for the k at which it is too slow to run on demand."""

from mayo.params.official import Table

FOUND_SCHEDULES: dict[int, Table] = {}
