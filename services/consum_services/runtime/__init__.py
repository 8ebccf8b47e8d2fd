"""What all model services share: model loading, the engines, and the app shell."""

import os

# Otherwise transformers swaps layers for code that it fetches from the hub.
os.environ["USE_HUB_KERNELS"] = "0"
# oneDNN, and torch above it, keep a kernel for each batch size that they have seen. At their
# default of 1,024 these come to about a gigabyte, and making one anew takes under a millisecond.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "128")
os.environ.setdefault("LRU_CACHE_CAPACITY", "128")
