"""What all model services share: model loading, the engines, and the app shell."""

import os

# Otherwise transformers swaps layers for code that it fetches from the hub.
os.environ["USE_HUB_KERNELS"] = "0"
