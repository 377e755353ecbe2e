"""The masked engine: two domains that run one program, and the gadgets between them."""
