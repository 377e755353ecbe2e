"""The MAYO core: its configuration, program, latency model and circuits."""
