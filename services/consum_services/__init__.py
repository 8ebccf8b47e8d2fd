"""The model services, and the runtime under them."""
