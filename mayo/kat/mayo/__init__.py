"""What the known-answer tools know of MAYO: edge vectors, traces, and why an answer is wrong."""
