"""What the known-answer tools know of MEDS: edge vectors and traces."""
