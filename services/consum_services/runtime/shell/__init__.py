"""The app that serves a service's plugins to the gateway."""
