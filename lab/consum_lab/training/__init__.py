"""Training the models that ConSUM serves."""
