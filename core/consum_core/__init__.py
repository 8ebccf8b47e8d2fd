"""What the gateway, the services and the clients share. No torch."""
